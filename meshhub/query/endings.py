"""The format that the name of an output file asks for, so that no file holds something other than its name says."""

from pathlib import Path

from meshhub.common.errors import UsageError

_FORMS = {
    ".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl",
    ".md": "markdown", ".markdown": "markdown", ".parquet": "parquet", ".pq": "parquet",
}  # fmt: skip
_NOT_WRITTEN = {
    ".xlsx .xlsm .xlsb .xls .ods .numbers": "a workbook: name it *.csv, which a spreadsheet opens",
    ".duckdb .ddb .db .sqlite .sqlite3": "a database: name it *.parquet, or use `meshhub export`",
    ".arrow .feather .ipc .avro .orc .pkl .pickle": "that format: name it *.parquet",
    ".gz .zst .bz2 .xz .zip .tar .tgz .7z": "compressed text: name it *.parquet, or pipe --format csv on",
    ".html .htm .xml .yaml .yml .toml .pdf .docx": "that format: name it *.md or *.json",
}


def form_by_ending(file: str) -> str:
    """A table for a name that promises nothing, such as `result.txt`."""
    ending = Path(file).suffix.lower()
    for endings, advice in _NOT_WRITTEN.items():
        if ending in endings.split():
            raise UsageError("usage.option-value", f"--out {file}: meshhub sql does not write {advice}")
    return _FORMS.get(ending, "table")
