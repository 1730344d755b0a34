-- What the queries on a block do to single values.

-- An id in hex, without the zeros in front that Jaeger drops. Tempo may write base64.
create macro digits_of(id) as if(id like '%=', hex(from_base64(translate(id, '-_', '+/'))), id);

-- All 128 bits of a trace's id. Nearly every one is 32 hex digits, which DuckDB reads quickest as a UUID.
create macro all_bits_of(id) as if(strlen(id) = 32, id, lpad(digits_of(id), 32, '0'))::uuid::uhugeint;

-- The lower 64 bits of an id, which are all of a span's. Nearly every span id is 16 hex digits, and needs no cutting.
create macro low_bits_of(id) as ('0x0' || if(strlen(id) = 16, id, right(digits_of(id), 16)))::ubigint;

-- Microseconds as a time. Zero is protobuf's way to say none, and no span is from after the year 2262.
create macro time_of(us) as make_timestamptz(if(us between 1 and 9223372036854775, us, null));

create macro amount_of(word) as if(try_cast(word as double) between 0 and largest_number(), word::double, null);

create macro count_of(word) as case
    when word is null then null
    when regexp_full_match(word, '[0-9]{1,15}(\.0*)?') then word::double::bigint
end;

-- 1 if a word was sent and gave no figure, else 0.
create macro is_lost(word, figure) as (word is not null and figure is null)::int;

-- A field of JSON text, or of a dictionary of numbers as Python prints it.
create macro field_in(text, path) as case
    when text like '{''%' then try(json_extract_string(replace(replace(text, '''', '"'), 'None', 'null'), path))
    when json_valid(text) then json_extract_string(text, path)
end;

create macro sum_in(text) as
if(json_valid(text), list_sum(try_cast(json_extract_string(text, '$.*') as double[]))::varchar, null);

-- The names and the arguments of the tools that an answer in JSON asks for. The forms are those of the conventions,
-- Strands, OpenAI, Vercel and LangChain.
create macro asked_in(answer, names, arguments) as
{ 'names': json_extract_string(answer, names), 'arguments': json_extract_string(answer, arguments) };

create macro tools_in(answer) as case
    when answer is null or not contains(answer, 'tool') then null
    when not json_valid(answer) then null
    when contains(answer, '"parts"') then asked_in(answer, '$[*].parts[*].name', '$[*].parts[*].arguments')
    when contains(answer, '"toolUse"') then asked_in(answer, '$[*].toolUse.name', '$[*].toolUse.input')
    when contains(answer, '"function"') then asked_in(answer, '$..function.name', '$..function.arguments')
    when contains(answer, '"toolName"') then asked_in(answer, '$[*].toolName', '$[*].input')
    else asked_in(answer, '$.tool_calls[*].name', '$.tool_calls[*].args')
end;

create macro sorted_text(texts) as if(texts is null, null, list_aggr(list_sort(texts), 'string_agg', ','));

-- With the capture of content turned off, some frameworks still write their messages, with nothing in the parts.
create macro is_hollow(answer) as
answer = '[]' or (answer like '%"parts"%' and answer not like '%"content"%' and answer not like '%"arguments"%');

-- An enum comes as a number or a name. This gives the likes of `2` or `error`.
create macro enum_of(word) as
if(strlen(word) > 1, regexp_replace(lower(word), '^(span_kind|status_code)_|\.0*$', ''), word);

-- `Agent workflow` is what the OpenAI Agents SDK calls a run that was given no name.
create macro named(name) as if(name in ('', 'Agent workflow'), null, name);

-- The last part of an error's type, unless that says nothing.
create macro type_of(word) as case
    when word is null or regexp_full_match(word, '_OTHER|-?[0-9]*') then null
    else nullif(string_split(regexp_replace(word, '^<class ''(.*)''>$', '\1'), '.')[-1], '')
end;

-- Whether a type or a message is that of an exception with which a framework pauses a run.
create macro is_pause(word) as
regexp_matches(word, '^(GraphInterrupt|NodeInterrupt|ParentCommand|ApprovalRequired|CallDeferred)\b');

create macro grpc_errors() as [
    'CANCELLED', 'UNKNOWN', 'INVALID_ARGUMENT', 'DEADLINE_EXCEEDED', 'NOT_FOUND', 'ALREADY_EXISTS',
    'PERMISSION_DENIED', 'RESOURCE_EXHAUSTED', 'FAILED_PRECONDITION', 'ABORTED', 'OUT_OF_RANGE', 'UNIMPLEMENTED',
    'INTERNAL', 'UNAVAILABLE', 'DATA_LOSS', 'UNAUTHENTICATED'
];

-- A client counts every code but OK as an error, and a server only those that are its own fault.
create macro is_grpc_failure(code, kind) as code is not null and (
    kind != 'server'
    or code in ('UNKNOWN', 'DEADLINE_EXCEEDED', 'UNIMPLEMENTED', 'INTERNAL', 'UNAVAILABLE', 'DATA_LOSS')
);

-- The host and port of a URL, without a user or a password.
create macro authority_of(url) as regexp_extract(url, '^[A-Za-z][A-Za-z0-9+.-]*://(?:[^/?#]*@)?([^/?#]*)', 1);

create macro path_of(url) as regexp_extract(url, '^(?:[A-Za-z]+://[^/?#]*)?([^?#]*)', 1);

-- A path with a hash in the place of each name, so that a glob can be held against it though no URL is kept.
-- meshhub/formats/otlp/housekeeping.py does the same to the globs.
create macro hashed_path(path) as
list_aggr(list_transform(string_split(path, '/'), lambda name: if(name = '', '', md5(name)[:12])), 'string_agg', '/');

-- The share of traces that a sampler kept. Its threshold is the start of 14 hex digits, and those below it are dropped.
create macro share_of(trace_state) as
1 - ('0x' || rpad(nullif(regexp_extract(trace_state, '\bot=(?:[^,]*;)?th:([0-9a-f]{1,14})', 1), ''), 14, '0'))::ubigint
/ 2 ** 56;

-- Jaeger's parent is the first span of the same trace that it is a child of, or else that it follows from.
create macro parent_among(links, span) as coalesce(
    list_filter(links, lambda link: link.is_reference and link.trace_id = lpad(lower(span.trace_id), 32, '0'))[
        1
    ].span_id,
    span.parent_span_id
);
