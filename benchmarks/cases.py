"""What the hub's benchmark compares, and the target of each comparison. A time is only ever judged as a ratio."""

from typing import NamedTuple

from benchmarks.measure import MB


class Comparison(NamedTuple):
    """`subject` and `reference` name contenders. In titles, `{size}` is the base size and `{tenfold}` ten times it."""

    subject: str
    reference: str
    most_ratio: float | None = None
    most_peak_mb: int | None = None
    most_page_bytes: int | None = None


BYTES = "read the bytes, {size}"
JSON_LOADS = "json.loads pass, {size}"
BASELINE = "bare DuckDB read, {size}"
COLD = "cold show, {size}"
WARM = "show again, {size}"
NO_CACHE = "show --no-cache, {size}"
MANY_FILES = "cold show, {size} in 5,000 exports"
IMPORTS = "import the libraries"
DEMO = "cold show, fixtures/hub"
DEMO_AGAIN = "show again, fixtures/hub"
UI_LOAD = "cold ui start, {size}"
UI_SEARCH = "ui /records?q="
UI_RECORDS = "ui /api/records"
UI_TREE = "ui /api/trees/ID"
LARGE_COLD = "cold show, {tenfold}"
LARGE_WARM = "show again, {tenfold}"
LARGE_ADDED = "show, one export added to {tenfold}"
LARGE_LIMITED = "cold show --memory-limit 1GB, {tenfold}"

CASES = {
    "cold": [Comparison(COLD, BASELINE, 1.3, most_peak_mb=600), Comparison(NO_CACHE, BASELINE)],
    "warm": [Comparison(WARM, BASELINE, 0.5)],
    "passes": [Comparison(BYTES, BASELINE), Comparison(JSON_LOADS, BASELINE)],
    "files": [Comparison(MANY_FILES, COLD, 2)],
    "demo": [Comparison(DEMO, IMPORTS, 2), Comparison(DEMO_AGAIN, IMPORTS, 2)],
    "ui": [Comparison(request, UI_LOAD, 1 / 20) for request in (UI_SEARCH, UI_RECORDS, UI_TREE)],
    "10g": [
        Comparison(LARGE_COLD, COLD, 11, most_peak_mb=1500, most_page_bytes=16 * MB),
        Comparison(LARGE_WARM, LARGE_COLD, 0.25),
        Comparison(LARGE_ADDED, LARGE_COLD, 0.3),
    ],
    "10g-limited": [Comparison(LARGE_LIMITED, COLD, most_page_bytes=16 * MB)],
}
DEFAULT_CASES = [name for name in CASES if not name.startswith("10g")]
