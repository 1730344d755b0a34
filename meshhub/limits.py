"""Every limit on input and output, each far above real use."""

MIB = 1024 * 1024

LINE_BYTES = 128 * MIB
DOCUMENT_BYTES = 128 * MIB  # a snapshot or an eval run
CHILD_DEPTH = 100
CAUSE_DEPTH = 100
JSON_DEPTH = 500  # always read; deeper payloads are refused once Python's parser runs out of stack
SCHEMA_DEPTH = 100
SCHEMA_COMPARISONS = 500_000  # of places in two schemas, for one payload
SCHEMA_REASONS = 100  # listed in one message
LARGEST_NUMBER = 10**15  # keeps sums of money and tokens exact

CACHE_BYTES = 10 * 10**9
CACHE_ENTRIES = 5000
CACHED_ANSWER_BYTES = 64 * MIB  # for one set of exports

REPORT_BYTES = 16 * 1000 * 1000
TREE_NODES = 500  # drawn or served; the counts are always those of the whole tree
TREE_DEPTH = 50
COMMENT_BYTES = 60_000  # of Markdown; a comment on GitHub holds 65,536 characters
GATE_CONFIG_BYTES = MIB
QUERY_BYTES = 4 * MIB  # of SQL from a file or stdin
PAGE_TREES = 200  # unless --trees says otherwise
PAGE_TREE_ROWS = 12_000  # in all, unless --trees is given
LISTED_EVENTS = 2000  # steps and tool calls on an execution's page
SHOWN_RECORD_BYTES = MIB // 4  # a longer record is linked from that page

SIGNAL_PAYLOAD_BYTES = MIB
SIGNAL_LINE_BYTES = 8 * MIB  # of a signal file
TOPOLOGY_BYTES = 8 * MIB
SIGNAL_NAME_LENGTH = 256  # of an agent, a task or a message
STORE_WAIT_SECONDS = 300  # for another process to finish its write
REQUEST_BODY_BYTES = 8 * MIB
