import pytest

from meshhub.common import limits
from tests.signals.support import SIX, head_of, signal

VERDICT = {"value": 52.5, "decision": True, "up_to_seq": 6, "events_appended": 29, "degraded": False}


@pytest.fixture
def http(http):
    assert http.post("/mesh/signals", json=SIX).json() == {"seq": 6, "head": 6}
    return http


def submit(http, **fields):
    return http.post("/a2a/tasks", json={"id": "a/1", "from_agent": "ci", "up_to_seq": 6} | fields)


def resume(http, supplied="here"):
    return http.post("/a2a/tasks/a/1/resume", json={"supplied": supplied})


def refusal(answer):
    assert set(answer.json()) == {"error", "detail"}
    return answer.status_code, answer.json()["error"]


def test_signals_go_in_and_a_verdict_and_its_replay_come_out(http):
    assert http.post("/mesh/signals", json=SIX[1]).json() == {"seq": 2, "head": 6}
    assert http.get("/mesh/replay").json()["verdict"] is None
    assert http.post("/mesh/cascade").json() == VERDICT
    assert http.post("/mesh/cascade", json={"up_to_seq": 4}).json()["value"] == 48.25
    replayed = http.get("/mesh/replay").json()
    assert (replayed["records"], replayed["head"], replayed["verdict"]) == (64, 64, {"value": 48.25, "decision": False})


@pytest.mark.parametrize(
    ("path", "body", "expected", "said"),
    [
        ("/mesh/signals", [signal(), signal(value="1")], (400, "append-failed"), "body[1].value is not a number"),
        ("/mesh/signals", [signal(), SIX[0] | {"value": 0}], (400, "append-failed"), "body[1]: device"),
        ("/mesh/signals", {"device_id": "a"}, (400, "append-failed"), "body.signal_class is missing"),
        ("/mesh/signals", signal("x" * limits.MIB), (400, "append-failed"), "past the limit of 1 MiB"),
        ("/mesh/signals", [], (400, "append-failed"), "empty list"),
        ("/mesh/cascade", {"up_to_seq": 7}, (409, "stale-read"), "seq 7 is past the head"),
        ("/mesh/cascade", {"upToSeq": 4}, (400, "bad-request"), 'unknown key "upToSeq"'),
        ("/a2a/tasks", {"id": "t", "from_agent": "ci"}, (400, "bad-request"), "body.up_to_seq is missing"),
        ("/a2a/tasks/t/resume", {"supplied": "x"}, (404, "no-such-task"), '"t"'),
    ],
    ids=range(9),
)
def test_a_bad_request_names_the_place_and_leaves_the_log_as_it_was(http, path, body, expected, said):
    answer = http.post(path, json=body)
    assert (refusal(answer), head_of(http)) == (expected, 6)
    assert said in answer.json()["detail"]


def test_a_task_gives_the_verdict_and_sent_again_gives_it_again_without_logging(http):
    done = {"id": "a/1", "from_agent": "ci", "to_agent": "t2-fleet", "state": "completed", "up_to_seq": 6}
    assert submit(http).json() == done | {"verdict": VERDICT}
    head = head_of(http)
    assert submit(http, up_to_seq=4).json() == http.get("/a2a/tasks/a/1").json() == done | {"verdict": VERDICT}
    assert head_of(http) == head


def test_the_tasks_of_a_cascade_are_not_tasks_from_outside(http):
    http.post("/mesh/cascade")
    assert refusal(http.get("/a2a/tasks/t0-temp@7")) == (404, "no-such-task")
    assert submit(http, id="t0-temp@7").json()["verdict"] == VERDICT


@pytest.mark.parametrize("needs", ["input", "auth"])
def test_an_interrupted_task_is_resumed_and_a_terminal_one_never_moves(http, needs):
    waiting = submit(http, needs=needs).json()
    assert (waiting["state"], "verdict" in waiting) == (f"{needs}-required", False)
    done = resume(http).json()
    assert (done["state"], done["verdict"]) == ("completed", VERDICT)
    head = head_of(http)
    assert refusal(resume(http)) == (409, "terminal")
    assert (http.get("/a2a/tasks/a/1").json(), head_of(http)) == (done, head)


def test_a_watermark_past_the_head_waits_for_the_log_or_for_another_watermark(http):
    assert submit(http, up_to_seq=7).json()["state"] == "input-required"
    assert resume(http, {"up_to_seq": 50}).json()["state"] == "input-required"
    http.post("/mesh/signals", json=[signal("late", 52.5, number) for number in range(50)])
    assert resume(http).json()["verdict"] == VERDICT | {"up_to_seq": 50}


@pytest.mark.parametrize(
    ("version", "status"), [("1.0", 200), ("1.7.3", 200), ("2.0", 409), ("0.3", 409), ("11.0", 409), ("one", 409)]
)
def test_any_1_x_is_accepted_and_no_other_major(http, version, status):
    answer = submit(http, protocol_version=version)
    assert (answer.status_code, answer.json().get("error")) == (
        status,
        None if status == 200 else "incompatible-protocol",
    )
