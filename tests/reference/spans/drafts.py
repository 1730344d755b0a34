"""Made-up spans before they are written: a trace with a clock, and the ways in which a span can end."""

from contextlib import contextmanager
from dataclasses import dataclass, field

from tests.reference.spans.span import CLIENT, ERROR, INTERNAL, OK, PAUSES, SERVER, UNSET

ERROR_TYPES = ("ValueError", "app.errors.Declined", "<class 'httpx.ReadTimeout'>", "KeyError", "_OTHER", "503")


@dataclass(eq=False)
class Draft:
    trace: str
    id: str
    parent_id: str | None
    resource: dict
    name: str
    attributes: dict
    start: int  # milliseconds from the first day, as is `end`
    end: int = 0
    kind: int = INTERNAL
    scope: str = "app"
    flags: int = 0
    status: int = UNSET
    message: str = ""
    exception: dict = field(default_factory=dict)
    links: list = field(default_factory=list)
    has_trouble_below: bool = False


class Trace:
    """No two instants in a trace are equal, so that no rule has a tie to break where nothing says how."""

    def __init__(self, random, now):
        self.random, self.now = random, now
        self.id = f"{random.getrandbits(128):032x}"
        self.drafts, self._open, self._instants = [], [], set()

    def chance(self, probability):
        return self.random.random() < probability

    def tick(self):
        self.now += self.random.randint(1, 40)
        while self.now in self._instants:
            self.now += 1
        self._instants.add(self.now)
        return self.now

    @property
    def depth(self):
        return len(self._open)

    @contextmanager
    def span(self, name, attributes=(), *, resource=None, under=None, **fields):
        """A span under the innermost open one, and in its service, unless `under` or `resource` say otherwise."""
        parent = under or (self._open[-1] if self._open else None)
        identifier = f"{self.random.getrandbits(64):016x}"
        whose = resource or self._open[-1].resource
        draft = Draft(self.id, identifier, parent and parent.id, whose, name, dict(attributes), self.tick(), **fields)
        self.drafts.append(draft)
        self._open.append(draft)
        yield draft
        self._open.pop()
        self.now = max(self.now, *(each.end for each in self.drafts[self.drafts.index(draft) :]))
        draft.end = self.tick()
        if parent and (draft.status == ERROR or draft.has_trouble_below):
            parent.has_trouble_below = True

    def beside(self, draft, name, attributes, **fields):
        """A sibling that runs for nearly the same time as a span that has ended."""
        self.now = draft.start - 20
        with self.span(name, attributes, **fields) as sibling:
            self.now = max(self.now, draft.end - 20)
        return sibling

    def conclude(self, draft, rate=0.08):
        """Gives the span its outcome. Trouble below makes it likely to fail too."""
        if self.chance(0.7 if draft.has_trouble_below else rate):
            self.fail(draft)
        elif self.chance(0.1):
            draft.status = OK
        elif self.chance(0.02):
            draft.status = ERROR
            draft.exception = {"exception.type": f"langgraph.errors.{self.random.choice(PAUSES)}"}

    def fail(self, draft):
        draft.has_trouble_below = True
        is_http = "http.request.method" in draft.attributes
        if is_http and self.chance(0.7):
            codes = (404, 404, 429, 500, 503) if draft.kind == CLIENT else (500, 502)
            draft.attributes["http.response.status_code"] = code = self.random.choice(codes)
            if code >= 500 and self.chance(0.3):
                return
        if draft.attributes.get("rpc.system") == "grpc" and draft.kind in (CLIENT, SERVER):
            draft.attributes["rpc.grpc.status_code"] = self.random.choice((4, 5, 13, 14))
            if self.chance(0.5):
                return
        if self.chance(0.1):
            draft.attributes["error"] = self.random.choice((True, "true"))
            return
        draft.status = ERROR
        draft.message = f"said by {draft.id}" if self.chance(0.5) else ""
        if draft.attributes.get("mcp.method.name") and self.chance(0.4):
            draft.attributes["rpc.jsonrpc.error_code"] = -32602
        elif self.chance(0.3):
            draft.attributes["error.type"] = self.random.choice(ERROR_TYPES)
        elif self.chance(0.5):
            raised = self.random.choice(ERROR_TYPES[:4])
            draft.exception = {"exception.type": raised, "exception.message": f"raised in {draft.id}"}
