"""Made-up inputs whose requests reach across weeks and files, so that any cut in time goes through some of them."""

import json
import re
from pathlib import Path

from tests.reference.meshes import Maker
from tests.reference.spans import delivery, forests
from tests.reference.troubled_meshes import TroubledMaker
from tests.support.records import at, call, record
from tests.support.spans import CLIENT, agent, chat, span, tool, trace

DAY = 86_400
_APPLICATIONS = ["desk", "billing", "stock", "mail"]
_ID = re.compile(r'("(?:executionId|rootExecutionId|idempotencyKey)": ")')


def record_lines(random, meshes):
    """Small meshes with copies, cycles and pauses, which share their applications and none of their ids."""
    return [line for number in range(meshes) for line in _one_mesh(random, number)]


def _one_mesh(random, number):
    records = random.choice((Maker, TroubledMaker))(random, _APPLICATIONS, 6, 3).mesh().records
    usual_start = random.randrange(3 * DAY)
    for each in records:
        start = usual_start + random.choice((0, 0, 0, 30, DAY, 20 * DAY))  # some receivers and copies come late
        each |= {"startedAt": at(start), "endedAt": at(start + random.choice((1, 90, 21 * DAY)))}
        if "origin" in each and random.random() < 0.2:
            each["origin"]["step"]["idempotencyKey"] = "<phone>"
    return [_ID.sub(rf"\g<1>{number}-", json.dumps(each)) for each in records]


def span_lines(random, requests):
    """Traces with links, proxies and addresses, and with spans that are lost, repeated or in a cycle."""
    return [json.dumps(delivery.line_of(each)) for each in delivery.delivered(random, forests.forest(random, requests))]


def runs_told_twice(random, count):
    """Record lines, and the span lines of the same runs, which a clock that is days off puts in another period."""
    records, spans = [], []
    for number in range(count):
        near, far, start = f"near-{number}", f"far-{number}", random.randrange(3 * DAY)
        times = (start, start + 5)
        spans += trace(
            f"caller-{number}",
            span(1, None, agent("seller") | {"agboss.run.id": near}, at=times, service="desk"),
            span(2, 1, tool("ask"), at=times, service="desk"),
            span(3, 2, kind=CLIENT, at=times, service="desk"),
            span(4, 3, at=times, service="graph"),
            span(5, 4, chat(7), at=times, service="graph"),
            span(6, 4, {"agboss.run.id": far}, at=times, service="billing"),
        )
        records.append(record("desk", near, start=random.randrange(3 * DAY), toolCalls=[call(near, tool="ask")]))
        records.append(record("billing", far, start=random.randrange(3 * DAY), usd=2))
    return list(map(json.dumps, records)), list(map(json.dumps, spans))


def write_lines(path, lines):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text("".join(line + "\n" for line in lines))
