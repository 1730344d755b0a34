"""The formats that are read in blocks, by their kind. A new one is entered here, and told apart in `kinds`."""

from meshhub.formats.agboss.records import RECORDS

LINE_FORMATS = {each.kind: each for each in (RECORDS,)}
