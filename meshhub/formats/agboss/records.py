"""Record files as a format that the block reader can read."""

from meshhub.formats.agboss.record_lines import load_record
from meshhub.formats.agboss.record_shape import RECORD, RECORD_KIND
from meshhub.model.tables import RECORD_TABLES, REPETITIVE
from meshhub.scanner.line_format import Counts, LineFormat, Parser, Refuse


def _arrow_parser(counts: Counts, refuse: Refuse) -> Parser:
    from meshhub.formats.agboss.arrow_parser import ArrowParser  # late: the scanner needs none of its imports

    return ArrowParser(counts, refuse)


RECORDS = LineFormat(RECORD_KIND, RECORD, RECORD_TABLES, load_record, _arrow_parser, dictionaries=REPETITIVE)
