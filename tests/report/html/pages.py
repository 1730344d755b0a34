"""Reads a page as a browser without scripts would, and builds the made-up hubs that several tests share."""

from html.parser import HTMLParser

from tests.support import declared
from tests.support.records import call, child, export, origin, record, step

_VOID = ("meta", "input")


class Element:
    def __init__(self, tag, attributes):
        self.tag, self.attributes, self.content = tag, attributes, []

    def __getitem__(self, name):
        return self.attributes[name]

    @property
    def classes(self):
        return set(self.attributes.get("class", "").split())

    @property
    def raw_text(self):
        return "".join(each if isinstance(each, str) else each.raw_text for each in self.content)

    @property
    def text(self):
        """With one space between elements."""
        return " ".join(" ".join(each if isinstance(each, str) else each.text for each in self.content).split())

    def walk(self):
        for each in self.content:
            if isinstance(each, Element):
                yield each
                yield from each.walk()

    def all(self, selector):
        """`selector` is a tag, a `.class` or an `#id`."""
        return [
            each
            for each in self.walk()
            if selector in (each.tag, f"#{each.attributes.get('id')}", *(f".{name}" for name in each.classes))
        ]

    def one(self, selector):
        (found,) = self.all(selector)
        return found

    def rows(self):
        """The text of each cell of the first table's body."""
        rows = self.all("tbody")[0].all("tr")
        return [[cell.text for cell in row.content if isinstance(cell, Element)] for row in rows]


class _Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.open = [Element("document", {})]

    def handle_starttag(self, tag, attributes):
        self.open[-1].content.append(element := Element(tag, dict(attributes)))
        if tag not in _VOID:
            self.open.append(element)

    def handle_endtag(self, tag):
        assert self.open.pop().tag == tag

    def handle_data(self, text):
        self.open[-1].content.append(text)


def parse(markup):
    parser = _Parser()
    parser.feed(markup)
    (document,) = parser.open
    return document


def called(caller, receiver, name, *, start=0, seconds=1, usd=0, status="finished", call_status="succeeded"):
    """The two records of one call. The root's id is `name`."""
    calls = [call(f"{name}-key", (receiver, f"{name}-r"), status=call_status)]
    return [
        record(caller, name, start=start, seconds=seconds, usd=usd, toolCalls=calls),
        record(receiver, f"{name}-r", start=start, status=status, origin=origin(caller, name, f"{name}-key")),
    ]


def failing(name, *, start=0, message="no model answered"):
    """A request that comes in at `front` and fails, because the step `writer` of `back` does."""
    error = {"code": "step.failed", "cause": {"code": "model.unavailable", "message": message}}
    caller, receiver = called("front", "back", name, start=start, status="failed", call_status="failed")
    caller["toolCalls"][0]["error"] = error
    return [
        caller | {"status": "failed", "error": error},
        receiver | {"error": error, "steps": [step("writer", error=error)]},
    ]


def chain(length):
    """Two applications that call each other in turn. The root's id is `e0`."""
    names = ("ping", "pong")
    return [
        record(
            names[n % 2],
            f"e{n}",
            start=n,
            toolCalls=[call(f"k{n}", (names[1 - n % 2], f"e{n + 1}"))] if n + 1 < length else [],
            origin=origin(names[1 - n % 2], f"e{n - 1}", f"k{n - 1}") if n else None,
        )
        for n in range(length)
    ]


def fan(width):
    return record("fan", "wide", toolCalls=[call(f"k{n}", ("leaf", f"r{n}")) for n in range(width)])


def ring(names):
    """Each application calls the next one. The first also calls itself, and the second calls it back."""
    pairs = [*zip(names, names[1:] + names[:1], strict=True), (names[0], names[0]), (names[1], names[0])]
    return [each for number, pair in enumerate(pairs) for each in called(*pair, f"e{number}")]


def write_hub_named(folder, name):
    """A hub in which every name, id and message holds `name`."""
    other, flow, tool = f"{name}2", f"{name}-flow", f"{name}-tool"
    workflows = [declared.workflow(flow, nodes={name: "agent"}, tools=[(tool, name)])]
    imports = [declared.a2a_import(other, name, client=name, used_by=[(flow, tool)])]
    error = {"code": f"limit.{name}", "name": name, "message": name, "cause": {"code": name}}
    trace = [{"caller": name, "model": name, "inputTokens": 1, "outputTokens": 1, "costUsd": 1}]
    declared.save(folder / "a.json", declared.snapshot(name, name, imports=imports, workflows=workflows, roles=[name]))
    declared.save(folder / "b.json", declared.snapshot(other, exports=[declared.mcp_export(name)]))
    declared.save(folder / "c.json", declared.eval_run(name, name, flow, passed=[1], version=other))
    export(
        folder / "d.jsonl",
        record(
            name,
            name,
            flow,
            status="failed",
            tenantId=name,
            threadId=name,
            error=error,
            spend={"totalUsd": 1, "trace": trace},
            steps=[step(name, name, name, error=error)],
            toolCalls=[call(name, (other, other), tool=tool, status=name), call(other, (f"{name}3", name), tool=tool)],
            children=[child(f"{name}-child", name, status=name)],
        ),
        record(other, other, flow, status=name, origin=origin(name, name, name, workflow=flow, tool=tool)),
    )
    return folder
