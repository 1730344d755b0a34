"""The formats that are read in blocks, by their kind."""

from meshhub.common.config import Config
from meshhub.formats.agboss.records import RECORDS
from meshhub.formats.registry import BY_KIND
from meshhub.scanner.line_format import LineFormat


def line_format_of(kind: str, config: Config) -> LineFormat:
    return RECORDS if kind == RECORDS.kind else BY_KIND[kind].line_format(config)
