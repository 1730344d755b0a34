-- The rows of staging.dimensions, with the team as one more pair.
select
    dimensions.* replace (
        concat(chr(30) || 'team' || chr(31) || teams.team, dimensions.own_pairs) as own_pairs,
        concat(chr(30) || 'team' || chr(31) || teams.team, dimensions.pairs) as pairs
    )
from staging.dimensions as dimensions
left join given.teams as teams on dimensions.application = teams.application
