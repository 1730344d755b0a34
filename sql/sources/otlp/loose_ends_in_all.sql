-- otlp.loose_ends as one row, however many shares the spans were worked through in.
select sum(columns(*))::bigint from otlp.loose_ends
