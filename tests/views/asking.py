"""Queries whose answers are plain Python."""

import re

import meshhub
from tests.support.places import ROOT
from tests.support.records import export


def rows(hub, query, params=None):
    return hub.sql(query, params).fetchall()


def dicts(hub, query):
    relation = hub.sql(query)
    return [dict(zip(relation.columns, row, strict=True)) for row in relation.fetchall()]


def hub_of(folder, *records, **options):
    return meshhub.load(export(folder / "records.jsonl", *records), cache=False, **options)


def code_blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "docs" / page).read_text("utf-8"), re.DOTALL | re.M)
