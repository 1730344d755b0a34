-- What spans.sql does to single values. The macros of the conventions come from meshhub/formats/otlp/spans.py.

-- An id in hex, without the zeros in front that Jaeger drops. Tempo may write base64.
create macro digits_of(id) as if(id like '%=', hex(from_base64(translate(id, '-_', '+/'))), id);

-- Up to 16 hex digits as the bigint that has those bits.
create macro bits_of(digits) as ('0x0' || digits)::ubigint::bit::bigint;

create macro span_id_of(id) as nullif(bits_of(digits_of(id)[-16:]), 0);

-- Microseconds as a time. Zero is protobuf's way to say none, and no span is from after the year 2262.
create macro time_of(us) as make_timestamptz(if(us between 1 and 9223372036854775, us, null));

create macro amount_of(word) as if(try_cast(word as double) between 0 and largest_number(), word::double, null);

create macro count_of(word) as if(regexp_full_match(word, '[0-9]{1,15}(\.0*)?'), word::double::bigint, null);

-- How many of these are not null.
create macro known_of(a, b, c, d, e) as
(a is not null)::int + (b is not null)::int + (c is not null)::int + (d is not null)::int + (e is not null)::int;

-- The names of the tools that an answer in JSON asks for, in the conventions' form or in Strands'.
create macro tools_in(answer) as if(
    (answer like '%tool_call%' or answer like '%toolUse%') and json_valid(answer),
    json_extract_string(answer, '$[*].parts[*].name') || json_extract_string(answer, '$[*].toolUse.name'),
    null
);

-- With the capture of content turned off, some frameworks still write their messages, with nothing in the parts.
create macro is_hollow(answer) as
answer = '[]' or (answer like '%"parts"%' and answer not like '%"content"%' and answer not like '%"arguments"%');

-- An enum comes as a number or a name. This gives the likes of `2` or `error`.
create macro enum_of(word) as regexp_replace(lower(word), '^(span_kind|status_code)_|\.0*$', '');
