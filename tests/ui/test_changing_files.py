import json
from concurrent.futures import ThreadPoolExecutor

import pytest

import meshhub
from meshhub.common.atomic import write_atomically
from meshhub.ui.search import search
from meshhub.ui.watching import Watcher
from tests.support.records import export, record


def test_a_request_sees_new_changed_and_removed_files(serve, tmp_path):
    client = serve(record("first", "e1"))
    assert "second" not in client.get("/").page.one("#map").text
    added = export(tmp_path / "hub" / "more.jsonl", record("second", "e2"))
    assert client.ids() == ["e1", "e2"]
    assert "second" in client.get("/").page.one("#map").text
    export(added, record("second", "e3"))
    assert client.ids() == ["e1", "e3"]
    added.unlink()
    assert client.ids() == ["e1"]


def test_a_bad_file_is_a_422_until_it_is_mended(serve, tmp_path):
    client = serve(record("a", "e1"))
    bad = export(tmp_path / "hub" / "bad.jsonl", record("a", "e2", usd="much"))
    answers = {(each.status, each.text) for each in map(client.get, ("/", "/api/radar"))}
    assert answers == {(422, "[hub.input-schema] hub/bad.jsonl: line 1.spend.totalUsd is not a number")}
    export(bad, record("a", "e2"))
    assert client.ids() == ["e1", "e2"]


def test_requests_during_a_reload_get_a_whole_state(serve, tmp_path):
    client = serve(record("a", "old-1"), record("a", "old-2"))
    with ThreadPoolExecutor(4) as pool:
        asked = [pool.submit(client.ids) for _ in range(4)]
        lines = "\n".join(json.dumps(record("a", f"new-{n}")) for n in (1, 2))
        write_atomically(tmp_path / "hub" / "records.jsonl", lines.encode())
        later = [pool.submit(client.ids) for _ in range(4)]
    assert all(each.result() in (["old-1", "old-2"], ["new-1", "new-2"]) for each in asked)
    assert all(each.result() == ["new-1", "new-2"] for each in later)


def test_an_old_hub_is_closed_when_its_last_request_ends(tmp_path):
    path = export(tmp_path / "a.jsonl", record("a", "e1"))
    watcher = Watcher(meshhub.load(path)._dataset, "token")
    with watcher.current() as old:
        export(path, record("a", "e1"), record("a", "e2"))
        with watcher.current() as new:
            assert search(new.dataset, {}).total == 2
        assert search(old.dataset, {}).total == 1
    with pytest.raises(meshhub.UsageError, match="closed"):
        search(old.dataset, {})
    assert search(new.dataset, {}).total == 2
    watcher.close()


def test_a_browser_gets_a_page_that_says_what_to_do_about_a_bad_file(serve, tmp_path):
    client, as_a_browser = serve(), {"Accept": "text/html,*/*;q=0.8"}
    export(tmp_path / "hub" / "<b>.jsonl", record("a", "e2", usd="much"))
    answer = client.send(client.target("/records"), headers=as_a_browser)
    assert (answer.status, answer.page.one("h1").text) == (422, "A file does not read")
    assert answer.page.one(".fault").text == "hub.input-schema hub/<b>.jsonl: line 1.spend.totalUsd is not a number"
    assert "--skip-bad-lines" in answer.page.text
    assert client.send(client.target("/api/radar"), headers=as_a_browser).text.startswith("[hub.input-schema] ")
