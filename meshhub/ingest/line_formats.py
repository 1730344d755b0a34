"""The formats that are read in blocks, by their kind. A new one is entered here, and told apart in `kinds`."""

from meshhub.formats.agboss.records import RECORDS
from meshhub.formats.otlp.spans import SPANS

LINE_FORMATS = {each.kind: each for each in (RECORDS, SPANS)}
