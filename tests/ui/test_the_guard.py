import pytest

from meshhub.ui.app import ROUTES


@pytest.mark.parametrize("host", ["example.test:{}", "localhost", "127.0.0.1:1", "localhost.example.test:{}", ""])
def test_another_host_header_is_refused_first(demo, host):
    headers = {"Host": host.format(demo.port)}
    assert [demo.send(demo.target("/"), method, headers).status for method in ("GET", "POST")] == [403, 403]


def test_localhost_is_let_in(demo):
    assert demo.send(demo.target("/api/radar"), headers={"Host": f"localhost:{demo.port}"}).status == 200


@pytest.mark.parametrize("method", ["POST", "PUT", "DELETE", "PATCH", "OPTIONS"])
def test_only_reading_is_allowed_and_that_is_said_before_the_token_is_checked(demo, method):
    answer = demo.send("/", method)
    assert (answer.status, answer.headers["Allow"]) == (405, "GET, HEAD")


@pytest.mark.parametrize("query", ["", "?token=", "?token=" + "0" * 32, "?token=%C3%A9%FF"])
def test_every_route_needs_the_token(demo, query):
    paths = [path.partition("{")[0] for path in (*ROUTES, "/nowhere")]
    assert {demo.send(path + query).status for path in paths} == {403}


def test_head_answers_without_a_body(demo):
    answer = demo.send(demo.target("/"), "HEAD")
    assert (answer.status, answer.text) == (200, "")


def test_no_answer_allows_another_origin_a_referrer_or_a_kept_copy(demo):
    for target in ("/", demo.target("/"), demo.target("/api/mesh"), demo.target("/nowhere")):
        headers = demo.send(target, headers={"Origin": "http://example.test"}).headers
        assert not [name for name in headers if name.lower().startswith("access-control")]
        assert (headers["Referrer-Policy"], headers["Cache-Control"]) == ("no-referrer", "no-store")
        assert "frame-ancestors 'none'" in headers["Content-Security-Policy"]
