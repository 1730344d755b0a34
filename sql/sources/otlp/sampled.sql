-- The applications that have a sampled trace, each with the smallest share that was kept.
select
    application,
    min(sampled_share) as share
from otlp.services
where sampled_share is not null
group by application
order by application
