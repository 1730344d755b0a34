-- One row per piece of the block: the spans that were kept, and then what was left out, as in left_out.py.
with found as materialized (
    select
        piece,
        line,
        count(*) as spans,
        count_if(time_of(coalesce(start_ns // 1000, start_us)) is null) as without_start,
        false as has_other_signals
    from sent
    group by piece, line
    union all by name
    select distinct
        piece,
        line,
        true as has_other_signals
    from other_signals
),

distinct_lines as (
    select distinct
        piece,
        line
    from lines
),

by_piece as (
    select
        lines.piece,
        coalesce(sum(found.spans), 0) as spans,
        coalesce(sum(found.without_start), 0) as without_start,
        count(*) filter (where found.has_other_signals) as of_other_signals,
        count(*) filter (where found.line is null) as without_spans
    from distinct_lines as lines
    left join found on lines.piece = found.piece and lines.line = found.line
    group by lines.piece
),

kept_by_piece as (
    select
        piece,
        count(*) as spans,
        sum(bad_figures) as bad_figures
    from kept
    group by piece
)

select
    by_piece.piece,
    coalesce(kept_by_piece.spans, 0) as kept_spans,
    by_piece.without_start::bigint as without_start,
    (by_piece.spans - by_piece.without_start - kept_spans)::bigint as without_id,
    by_piece.of_other_signals,
    by_piece.without_spans,
    coalesce(kept_by_piece.bad_figures, 0)::bigint as bad_figures
from by_piece
left join kept_by_piece on by_piece.piece = kept_by_piece.piece
