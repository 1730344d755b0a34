"""The one list of the formats that become records by SQL. The rest of meshhub knows them only from here."""

from meshhub.formats.contract import SqlFormat
from meshhub.formats.otlp.entry import OTLP

SQL_FORMATS: tuple[SqlFormat, ...] = (OTLP,)
BY_KIND = {each.kind: each for each in SQL_FORMATS}
