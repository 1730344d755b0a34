"""A model, a parcel service and a receiver of spans on one loopback port. It keeps a ledger of what it served.

The model asks for the tool once and then answers. It refuses a question that names no parcel.
"""

import base64
import gzip
import json
import re
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from google.protobuf.json_format import MessageToDict
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from scenario import INSTRUCTIONS, QUESTIONS, TOOL_DESCRIPTION

PARCELS = {"amber-4471": "on the night barge to Leith"}
ANSWERS = {"amber-4471": "It is afloat, and lands at dawn.", "violet-0093": "Sorry, nobody has seen that one."}
VERSIONS = {"gpt-4o-mini": "gpt-4o-mini-2024-07-18", "claude-haiku-4-5": "claude-haiku-4-5-20251001"}
COUNTS = ["modelCalls", "inputTokens", "cacheReadTokens", "cacheWriteTokens", "outputTokens"]


class StandIn(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.batches, self.question = [], None
        self.counts = Counter(dict.fromkeys([*COUNTS, "toolCalls", "failedToolCalls"], 0))
        self.asked, self.refused, self.models = set(), set(), set()
        self.texts = {INSTRUCTIONS, TOOL_DESCRIPTION}

    def ledger(self):
        requests = {"requests": len(self.asked), "failedRequests": len(self.refused)}
        return {**requests, **self.counts, "models": sorted(self.models), "texts": sorted(self.texts | self.asked)}

    def turn(self, request, writes_cache):
        """Decides and enters one model call. Returns None to refuse it. The input includes the cached tokens."""
        conversation = json.dumps(request["messages"])
        # Anthropic's tool runner leaves the conversation with the server, and sends only what is new.
        question = self.question = next((each for each in QUESTIONS if each in conversation), self.question)
        self.asked.add(question)
        code = next((code for code in ANSWERS if code in question), None)
        if code is None:
            self.refused.add(question)
            return None
        answers = bool(re.search('"role": "tool"|"tool_result"', conversation))
        number = self.counts["modelCalls"] + 1
        turn = {
            "id": f"{number:04}",
            "model": VERSIONS[request["model"]],
            "code": code,
            "answer": ANSWERS[code] if answers else None,
            "modelCalls": 1,
            "inputTokens": 2300 + 137 * number,
            "cacheReadTokens": 1024 if answers else 0,
            "cacheWriteTokens": 1100 if writes_cache and not answers else 0,
            "outputTokens": 20 + 11 * number,
        }
        self.counts.update({count: turn[count] for count in COUNTS})
        self.models.add(turn["model"])
        self.texts.add(turn["answer"] or code)
        return turn


def as_openai(turn):
    function = {"name": "find_parcel", "arguments": json.dumps({"code": turn["code"]})}
    message = {"role": "assistant", "content": turn["answer"]}
    if not turn["answer"]:
        message["tool_calls"] = [{"id": f"call_{turn['id']}", "type": "function", "function": function}]
    return {
        "id": f"chatcmpl-{turn['id']}",
        "object": "chat.completion",
        "created": 1790000000,
        "model": turn["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": "stop" if turn["answer"] else "tool_calls"}],
        "usage": {
            "prompt_tokens": turn["inputTokens"],
            "completion_tokens": turn["outputTokens"],
            "total_tokens": turn["inputTokens"] + turn["outputTokens"],
            "prompt_tokens_details": {"cached_tokens": turn["cacheReadTokens"]},
        },
    }


def as_anthropic(turn):
    use = {"type": "tool_use", "id": f"toolu_{turn['id']}", "name": "find_parcel", "input": {"code": turn["code"]}}
    return {
        "id": f"msg_{turn['id']}",
        "type": "message",
        "role": "assistant",
        "model": turn["model"],
        "content": [{"type": "text", "text": turn["answer"]} if turn["answer"] else use],
        "stop_reason": "end_turn" if turn["answer"] else "tool_use",
        "usage": {
            "input_tokens": turn["inputTokens"] - turn["cacheReadTokens"] - turn["cacheWriteTokens"],
            "cache_read_input_tokens": turn["cacheReadTokens"],
            "cache_creation_input_tokens": turn["cacheWriteTokens"],
            "output_tokens": turn["outputTokens"],
        },
    }


def as_otlp_json(body):
    """Protobuf's JSON, with the ids in hex as a Collector writes them."""
    batch = MessageToDict(ExportTraceServiceRequest.FromString(body), use_integers_for_enums=True)

    def in_hex(fields):
        ids = fields.keys() & {"traceId", "spanId", "parentSpanId"}
        return fields | {key: base64.b64decode(fields[key]).hex() for key in ids}

    return json.loads(json.dumps(batch), object_hook=in_hex)


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        if self.path == "/scenario":
            self.reply(200, {"instructions": INSTRUCTIONS, "questions": QUESTIONS, "toolDescription": TOOL_DESCRIPTION})
        elif self.path.startswith("/parcels/"):
            self.find_parcel(self.path.removeprefix("/parcels/"))
        else:
            self.reply(404, {})

    def find_parcel(self, code):
        place = PARCELS.get(code)
        self.server.counts.update(toolCalls=1, failedToolCalls=int(place is None))
        if place:
            self.server.texts.add(place)
        self.reply(200 if place else 404, place)

    def do_POST(self):
        body = self.body()
        path = self.path.partition("?")[0]
        if path.endswith("/v1/traces"):
            is_packed = self.headers["Content-Encoding"] == "gzip"
            self.server.batches.append(as_otlp_json(gzip.decompress(body) if is_packed else body))
            self.reply(200, {})
        elif path in ("/v1/chat/completions", "/v1/messages"):
            is_anthropic = path == "/v1/messages"
            turn = self.server.turn(json.loads(body), writes_cache=is_anthropic)
            if turn is None:
                self.reply(400, {"type": "error", "error": {"type": "invalid_request_error", "message": "refused"}})
            else:
                self.reply(200, as_anthropic(turn) if is_anthropic else as_openai(turn))
        else:
            self.reply(404, {})

    def body(self):
        if "Content-Length" in self.headers:
            return self.rfile.read(int(self.headers["Content-Length"]))
        chunks = []
        while size := int(self.rfile.readline(), 16):
            chunks.append(self.rfile.read(size))
            self.rfile.readline()
        self.rfile.readline()
        return b"".join(chunks)

    def reply(self, status, value):
        body = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
