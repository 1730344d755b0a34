import sys

import pytest
from a2a import types
from a2a.utils.proto_utils import validate_proto_required_fields
from google.protobuf.json_format import ParseDict

from meshhub.common.errors import UsageError
from meshhub.signals.mesh import Mesh
from meshhub.signals.store.log import Log
from meshhub.signals.tasks import State, Task, Tasks
from tests.signals.support import SIX, add, agent, head_of, many, message, rpc, topology


def send(http, *arguments, **more):
    return rpc(http, "SendMessage", message(*arguments, **more))["result"]["task"]


def test_the_card_is_a_whole_and_valid_one(http):
    validate_proto_required_fields(ParseDict(http.get("/.well-known/agent-card.json").json(), types.AgentCard()))
    assert http.get("/.well-known/agent.json").status_code == 404


def test_a_client_may_keep_the_card_and_ask_whether_it_changed(http):
    path = "/.well-known/agent-card.json"
    card = http.get(path)
    tag = card.headers["etag"]
    assert card.headers["cache-control"] == "private, max-age=60"
    for known in (tag, f'"other", W/{tag}', "*"):
        again = http.get(path, headers={"If-None-Match": known})
        assert (again.status_code, again.content, again.headers["etag"]) == (304, b"", tag)
    moved = http.get(path, headers={"If-None-Match": tag, "Host": "mesh.example"})
    assert moved.json()["supportedInterfaces"][0]["url"] == "http://mesh.example/"
    assert moved.headers["etag"] != tag


@pytest.mark.parametrize(
    ("content_type", "code"),
    [
        ("text/plain", -32005),
        ("application/xml", -32005),
        ("Application/JSON; charset=utf-8", None),
        ("application/a2a+json", None),
        ("application/x-www-form-urlencoded", None),
    ],
)
def test_a_body_that_is_said_not_to_be_json_is_refused(http, content_type, code):
    answer = rpc(http, "SendMessage", message("m"), headers={"Content-Type": content_type})
    assert (answer.get("error", {}).get("code"), head_of(http) == 0) == (code, code is not None)


def test_plain_text_is_refused_for_its_type_before_its_version_and_syntax(http):
    del http.headers["A2A-Version"]
    answer = http.post("/", content=b"{'id': 1}", headers={"Content-Type": "text/plain"}).json()
    assert (answer["jsonrpc"], answer["id"], answer["error"]["code"]) == ("2.0", None, -32005)


@pytest.mark.parametrize(("version", "is_accepted"), [("1.0", True), ("1.9.2", True), ("2.0", False), ("", False)])
def test_versions_are_negotiated_on_the_major(http, version, is_accepted):
    answer = rpc(http, "ListTasks", {}, headers={"A2A-Version": version})
    assert answer.get("error", {}).get("code") == (None if is_accepted else -32009)


@pytest.mark.parametrize(
    ("method", "params", "code", "said"),
    [
        ("SendMessage", message("m", {"upToSeq": 1.5}), -32602, "parts[0].data.upToSeq is not a whole number"),
        ("SendMessage", message("m", {"upToSeq": "4"}), -32602, "upToSeq is not a number"),
        ("SendMessage", message("m", {"up_to_seq": 4}), -32602, 'unknown key "up_to_seq"'),
        ("SendMessage", message("m", [4]), -32602, "is not an object"),
        ("SendMessage", message("m", parts=[{"raw": "AA=="}]), -32005, "is a file"),
        ("SendMessage", message("m", taskId="absent"), -32001, "no task"),
        ("SendStreamingMessage", message("m"), -32004, "does not stream"),
        ("SubscribeToTask", {"id": "t"}, -32004, "does not stream"),
        ("ListTaskPushNotificationConfigs", {"taskId": "t"}, -32003, "not supported"),
        ("GetExtendedAgentCard", {}, -32004, "no extended card"),
        ("ListTasks", {"pageToken": "x"}, -32602, "pageToken"),
        ("ListTasks", {"statusTimestampAfter": "2026-01-01T00:00:00Z"}, -32602, "no clock"),
    ],
)
def test_what_cannot_be_done_gets_the_protocols_own_error_and_logs_nothing(http, method, params, code, said):
    error = rpc(http, method, params)["error"]
    assert (error["code"], head_of(http)) == (code, 0)
    assert said in error["message"]


def test_the_message_that_resumed_a_task_can_be_sent_again(http):
    http.post("/mesh/signals", json=SIX)
    waiting = send(http, "first", {"upToSeq": 99}, contextId="talk")
    stranger = rpc(http, "SendMessage", message("second", taskId=waiting["id"], contextId="other"))
    assert stranger["error"]["code"] == -32602
    done = send(http, "second", {"upToSeq": 6}, taskId=waiting["id"])
    head = head_of(http)
    assert (done["contextId"], done["status"]["state"]) == ("talk", "TASK_STATE_COMPLETED")
    assert (send(http, "second", {"upToSeq": 6}, taskId=waiting["id"]), head_of(http)) == (done, head)


def test_both_protocols_see_the_same_tasks(http):
    http.post("/a2a/tasks", json={"id": "t", "from_agent": "ci", "up_to_seq": 0, "needs": "auth"})
    assert rpc(http, "GetTask", {"id": "t"})["result"]["status"]["state"] == "TASK_STATE_AUTH_REQUIRED"
    send(http, "m", taskId="t")
    assert http.get("/a2a/tasks/t").json()["state"] == "completed"


def test_tasks_are_listed_by_their_last_move_in_pages_and_by_filter(http):
    ids = [send(http, f"m{number}", {"upToSeq": 999}, contextId=f"c{number % 2}")["id"] for number in range(5)]
    send(http, "go on", {"upToSeq": 0}, taskId=ids[0])

    def listed(**params):
        page = rpc(http, "ListTasks", params)["result"]
        assert not any("artifacts" in task for task in page["tasks"])
        return [ids.index(task["id"]) for task in page["tasks"]], page["totalSize"], page["nextPageToken"]

    first, total, token = listed(pageSize=3)
    assert (first, total, listed(pageSize=3, pageToken=token)) == ([0, 4, 3], 5, ([2, 1], 5, ""))
    assert listed(contextId="c0", status="TASK_STATE_INPUT_REQUIRED") == ([4, 2], 2, "")
    assert listed(status="TASK_STATE_FAILED") == ([], 0, "")


def test_the_eight_states_fall_into_three_groups():
    assert {state for state in State if state.is_interrupted} == {"input-required", "auth-required"}
    assert {state for state in State if state.is_terminal} == {"completed", "failed", "canceled", "rejected"}
    assert {state for state in State if not (state.is_interrupted or state.is_terminal)} == {"submitted", "working"}


def test_a_cascade_that_cannot_give_a_number_fails_its_task_for_good():
    with Log() as log:
        add(log, many(2, value=sys.float_info.max))
        tasks = Tasks(Mesh(log, topology(agent("total", 0, "sum"))))
        failed = tasks.submit(Task("t", "c", "ci", State.SUBMITTED))
        assert (failed.state, failed.answer, log.head) == ("failed", None, 2 + 3)
        with pytest.raises(UsageError, match=r"signals\.terminal"):
            tasks.resume("t", 1)


@pytest.mark.parametrize("body", [b"{", b"\xff", b"[" * 5000, b"9" * 5000], ids=["cut", "bytes", "deep", "digits"])
def test_a_body_that_does_not_parse_is_the_senders_fault(http, body):
    assert http.post("/", content=body).json()["error"]["code"] == -32700
