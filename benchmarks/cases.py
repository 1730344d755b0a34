"""What the hub's benchmark compares, and the target of each comparison. A time is only ever judged as a ratio."""

from typing import NamedTuple

from benchmarks.measure import MB


class Comparison(NamedTuple):
    """`subject` and `reference` name contenders. Titles hold the base `{size}`, its `{tenth}` or its `{tenfold}`."""

    subject: str
    reference: str
    most_ratio: float | None = None
    most_peak_mb: int | None = None
    most_page_bytes: int | None = None
    times: int = 1  # the reference's time is taken this often


BYTES = "read the bytes, {size}"
JSON_LOADS = "json.loads pass, {size}"
BASELINE = "bare DuckDB read, {size}"
CLICKHOUSE = "bare ClickHouse read, {size}"
COLD = "cold show, {size}"
WARM = "show again, {size}"
NO_CACHE = "show --no-cache, {size}"
MANY_FILES = "cold show, {size} in 5,000 files"
IMPORTS = "import the libraries"
DEMO = "cold show, fixtures/hub"
DEMO_AGAIN = "show again, fixtures/hub"
UI_LOAD = "cold ui start, {size}"
UI_SEARCH = "ui /records?q="
UI_RECORDS = "ui /api/records"
UI_TREE = "ui /api/trees/ID"
LARGE_COLD = "cold show, {tenfold}"
LARGE_WARM = "show again, {tenfold}"
LARGE_ADDED = "show, {tenth} of newer records added to {tenfold}"
LARGE_LIMITED = "cold show --memory-limit 1GB, {tenfold}"
NO_SCANNER = "cold show without the scanner, {size}"
QUERIES = "show from cached parts, {size}"
HALF_PAIRS = "cold show, {size} with half surrogate pairs"
DEEP_CHILDREN = "cold show, {size} with children 20 deep"
SMALL = "cold show, 2.4 MB"
ONE_KEY = "cold show, 2.4 MB of calls under one key"
ONE_ID = "cold show, 2.4 MB of one id in many tenants"
SPANS_BASELINE = "bare DuckDB read, {size} of spans"
SPANS = "cold show, {size} of spans"
LARGE_SPANS = "cold show, {tenfold} of spans"
LARGE_DATABASE = "cold show, the export of {tenfold}"
LARGE_NEWEST = "show --since, the newest tenth of {tenfold}"
LARGE_EXPORT = "export, {tenfold}"
LARGE_SPANS_ADDED = "show, {tenth} of newer spans added to {tenfold}"
CLUSTER_ALL = "processor time of a cold show on Dask, {tenfold}"
CLUSTER_CALLER = "its part in the calling process"

CASES = {
    "cold": [Comparison(COLD, BASELINE, 0.9, most_peak_mb=500), Comparison(NO_CACHE, BASELINE)],
    "clickhouse": [Comparison(CLICKHOUSE, BASELINE)],
    "warm": [Comparison(WARM, BASELINE, 0.16), Comparison(QUERIES, BASELINE)],
    "no-scanner": [Comparison(NO_SCANNER, BASELINE, 1.94)],
    "passes": [Comparison(BYTES, BASELINE), Comparison(JSON_LOADS, BASELINE)],
    "files": [Comparison(MANY_FILES, COLD, 2)],
    "shapes": [
        Comparison(HALF_PAIRS, COLD, 1.1, most_peak_mb=500),
        Comparison(DEEP_CHILDREN, COLD, 1.5, most_peak_mb=500),
        *(Comparison(shape, SMALL, 1.5, most_peak_mb=500) for shape in (ONE_KEY, ONE_ID)),
    ],
    "spans": [Comparison(SPANS, SPANS_BASELINE, 0.4, most_peak_mb=600)],
    "demo": [Comparison(DEMO, IMPORTS, 2.5), Comparison(DEMO_AGAIN, IMPORTS, 2)],
    "ui": [Comparison(request, UI_LOAD, 1 / 20) for request in (UI_SEARCH, UI_RECORDS, UI_TREE)],
    "10g": [
        Comparison(LARGE_COLD, BASELINE, 0.5, most_peak_mb=700, most_page_bytes=3 * MB, times=10),
        Comparison(LARGE_WARM, LARGE_COLD, 0.25),
        Comparison(LARGE_NEWEST, LARGE_COLD, 0.1),
        Comparison(LARGE_ADDED, LARGE_COLD, 0.15),
    ],
    "10g-export": [
        Comparison(LARGE_EXPORT, LARGE_COLD, 2, most_peak_mb=1500),
        Comparison(LARGE_DATABASE, LARGE_COLD, 0.5),
    ],
    "10g-spans": [
        Comparison(LARGE_SPANS, SPANS, 10, most_peak_mb=700),
        Comparison(LARGE_SPANS_ADDED, LARGE_SPANS, 0.15),
    ],
    "10g-cluster": [Comparison(CLUSTER_CALLER, CLUSTER_ALL, 0.2)],
    "10g-limited": [Comparison(LARGE_LIMITED, COLD)],
}
DEFAULT_CASES = [name for name in CASES if not name.startswith("10g")]
