"""Every limit on input and output, in one place. `docs/limits.md` is made from these lines and comments."""

MIB = 1024 * 1024

# Input of the hub: past one, the run ends with `hub.input-limit`
LINE_BYTES = 128 * MIB  # A line of a record file
DOCUMENT_BYTES = 128 * MIB  # A snapshot, an eval run, a tool list, an agent card, or traces in one document
LINE_SPANS = 1_000_000  # Spans, events and links together, in one line or document of traces
LINE_FREE_SPANS = 10_000  # Those that a line may have, however short it is
LINE_BYTES_A_SPAN = 40  # Beyond those, the bytes that the line must have for each; no real span is that short
ZIP_MEMBERS = 100_000  # Members of one zip archive
ZIP_FREE_BYTES = 1024 * MIB  # What a zip archive may unpack to, however small it is
ZIP_EXPANSION = 200  # Beyond that, how many times its own size a zip archive may unpack to
CHILD_DEPTH = 100  # Levels of children within children
CAUSE_DEPTH = 100  # Levels of causes within causes
JSON_DEPTH = 500  # Levels of any other JSON that are always read; deeper ones are refused once the stack runs out
LARGEST_NUMBER = 10**15  # A number that is read, so that sums of money and tokens stay exact
SCHEMA_DEPTH = 100  # Levels of one JSON Schema, not counting `$ref`s
GATE_CONFIG_BYTES = MIB  # The gate's settings file
CONFIGURED_KEYS = 50  # Keys under `[keys]` in that file
QUERY_BYTES = 4 * MIB  # SQL from a file or stdin

# Input of the signal mesh: past one, the input is refused and the log stays as it was
SIGNAL_PAYLOAD_BYTES = MIB  # One event
SIGNAL_LINE_BYTES = 8 * MIB  # A line of a signal file
TOPOLOGY_BYTES = 8 * MIB  # A topology file
TOKEN_FILE_BYTES = MIB  # The file of a bearer token
SIGNAL_NAME_LENGTH = 256  # Characters in the id of an agent, a task or a message
REQUEST_BODY_BYTES = 8 * MIB  # The body of a request
STORE_WAIT_SECONDS = 300  # Seconds to wait for another process to finish its write

# Output: past one, the output says what it leaves out
REPORT_BYTES = 16 * 1000 * 1000  # The page, which is refused and not cut: `hub.report-too-large`
PAGE_TREES = 200  # Trees on the page, unless `--trees` is given
PAGE_TREE_ROWS = 2500  # Executions of all trees on the page, without `--trees`; half past 24 applications
PAGE_DETAIL_ROWS = 3000  # Their steps and spans, a quarter past 24 applications; later trees show only executions
PAGE_TABLE_ROWS = 1000  # Rows of one table on the page
PAGE_CAUSES = 200  # Root causes on the page
PAGE_OWN_ROWS = 12  # Rows of one list in an application's view; down to 3 as there are more applications
PAGE_NEIGHBOURS = 16  # Callers, and receivers, drawn beside an application
PAGE_NAMES = 200  # Names in one list on the page, such as a workflow's tools
ATTRIBUTE_BYTES = 100  # The value of a span's attribute; a longer one is not kept
TREE_NODES = 500  # Rows of one tree that are drawn or served
TREE_DEPTH = 50  # Levels of one tree in JSON
EXAMPLE_BYTES = 10_000  # The example of a broken contract; a longer one is left out
SAMPLE_LENGTH = 10_000  # Characters of an input or an output in `radar --samples`
SCHEMA_REASONS = 100  # Reasons in one problem's message
COMMENT_BYTES = 60_000  # A report in Markdown, since a comment on GitHub holds 65,536 characters
WATERFALL_ROWS = 12_000  # Rows on one page of a request's waterfall in `ui`
SHOWN_TEXT_LENGTH = 20_000  # Characters of one prompt, answer or attribute in an opened row
SHOWN_RECORD_BYTES = MIB // 4  # A record shown on that page; a longer one is linked

# Comparing two schemas: past one, a place is unchecked unless one of the basic rules objects to it
SCHEMA_COMPARISONS = 500_000  # Steps of work on one pair, which take a few seconds at most
PATTERN_STEPS = 10_000  # Parts of one pattern, with its repeats written out
PATTERN_STATES = 50_000  # States reached in the search for one string
PATTERN_BACKTRACKS = 100_000  # Steps back in matching one string against a pattern that looks around or refers back
EXAMPLE_ITEMS = 2000  # Items or fields that a value needs in order to show a break
EXAMPLE_VALUES = 100_000  # Values within such a value, at all levels together
VALIDATED_REFERENCES = 2000  # `$ref`s followed in validating one value

# The cache: past one, less is kept
CACHE_BYTES = 10 * 10**9  # All of it, unless `MESHHUB_CACHE_SIZE` is set
CACHE_ENTRIES = 5000  # Entries; small record files share one
CACHED_ANSWER_BYTES = 64 * MIB  # The answers of queries on one set of record files
