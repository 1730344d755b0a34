"""Which files count, in what order, under what name and as what kind."""

import json
import os
from pathlib import Path

import pytest

from tests.support.declared import eval_run, save, snapshot
from tests.support.loading import asked, line, lines, refusal, written

EXPORT = "agboss.execution-record"


def names(*paths, **options):
    return [each["file"] for each in asked("inputs", *paths, **options)["files"]]


def empty_exports(*files):
    for file in files:
        written(file, b"")


def test_a_folder_is_walked_depth_first_in_order_of_code_points():
    ordered = ["B.jsonl", "a/.hidden/z.jsonl", "a/z.json", "a-b.jsonl", "a.jsonl", "b10.jsonl", "b9.jsonl", "é.jsonl"]
    empty_exports(*reversed(ordered), "notes.txt", "a/old.jsonl.bak")
    assert names(".") == ordered


def test_given_paths_keep_their_order_and_count_under_any_name():
    empty_exports("z.txt", "a/x.jsonl")
    assert names("z.txt", "a") == ["z.txt", "a/x.jsonl"]


def test_a_folder_with_the_ending_of_a_file_is_a_folder():
    empty_exports("week.json/x.jsonl")
    assert names(".") == ["week.json/x.jsonl"]


def test_a_file_reached_twice_is_read_once():
    written("hub/a.jsonl", line())
    Path("hub/link.jsonl").symlink_to("a.jsonl")
    inputs = asked("inputs", "hub/a.jsonl", "hub", "./hub/../hub/a.jsonl", Path("hub").absolute())
    assert (inputs["files"], inputs["duplicates"]) == ([{"file": "hub/a.jsonl", "kind": EXPORT, "count": 1}], 0)


def test_a_link_back_up_the_tree_is_followed_once():
    empty_exports("hub/deep/a.jsonl")
    Path("hub/deep/up").symlink_to("..")
    assert names("hub") == ["hub/deep/a.jsonl"]


def test_files_are_named_from_the_working_directory(tmp_path, monkeypatch):
    empty_exports("hub/a.jsonl", "here/b.jsonl")
    monkeypatch.chdir("here")
    assert names(tmp_path / "hub", tmp_path / "here") == ["../hub/a.jsonl", "b.jsonl"]


def test_odd_paths_are_taken_as_they_are():
    odd = sorted(["a b/é.jsonl", "[x]/*.jsonl", "it's/?.jsonl", "application=other/tenant_id=1.jsonl", "-a/\\.jsonl"])
    for number, name in enumerate(odd):
        written(name, line(f"e{number}"))
    assert names(*odd) == odd
    assert [(each["application"], each["records"]["executions"]) for each in asked("health", ".")] == [("app", 5)]


def test_a_name_that_is_not_utf8_is_read():
    written(os.fsdecode(b"caf\xe9.jsonl"), line())
    assert asked("inputs", ".")["files"] == [{"file": "caf\ufffd.jsonl", "kind": EXPORT, "count": 1}]


def test_content_decides_the_kind():
    written("1.json", line())
    written("2.json", lines(3))
    written("3.jsonl", json.dumps(snapshot("app")).encode())
    save(Path("4.jsonl"), eval_run("app", note=EXPORT))
    written("5.json", line("long", input="x" * 10**6) + line("short"))
    assert [(each["kind"], each["count"]) for each in asked("inputs", ".")["files"]] == [
        (EXPORT, 1),
        (EXPORT, 3),
        ("describe", 1),
        ("agboss.eval-run", 1),
        (EXPORT, 2),
    ]


@pytest.mark.parametrize("content", [b"", b"\r\n \n", b"\xef\xbb\xbf", b"\xff\xfe", "\r\n".encode("utf-16")])
def test_an_empty_file_is_an_export_with_a_warning_unless_named_as_one(content):
    written("describe.json", content)
    written("quiet.jsonl", content)
    assert [(each["kind"], each["count"]) for each in asked("inputs", ".")["files"]] == [(EXPORT, 0)] * 2
    assert asked("warnings", ".") == ["describe.json: is empty, and was read as an export with no records"]


def test_a_folder_with_no_input_gets_a_warning():
    empty_exports("hub/notes.txt")
    assert asked("warnings", "hub") == ["no .json or .jsonl file found in hub"]


@pytest.mark.parametrize(
    ("exclude", "left"),
    [
        (["b.jsonl"], [".git/c.json", "old/a.jsonl", "x/old/a.jsonl", "xb.jsonl"]),
        (["old"], [".git/c.json", "b.jsonl", "xb.jsonl"]),
        (["./x/old/", "*.json"], ["b.jsonl", "old/a.jsonl", "xb.jsonl"]),
        ([".*"], ["b.jsonl", "old/a.jsonl", "x/old/a.jsonl", "xb.jsonl"]),
    ],
)
def test_exclude_leaves_out_files_and_folders(exclude, left):
    empty_exports(".git/c.json", "b.jsonl", "old/a.jsonl", "x/old/a.jsonl", "xb.jsonl")
    assert names(".", exclude=exclude) == left


def test_exclude_from_outside_the_folder(monkeypatch):
    empty_exports("hub/.git/a.json", "hub/b.jsonl", "hub/c.jsonl", "here/notes.txt")
    monkeypatch.chdir("here")
    assert names("../hub", exclude=[".*", "../hub/c.jsonl"]) == ["../hub/b.jsonl"]


def test_exclude_takes_an_absolute_path(tmp_path):
    empty_exports("hub/a.jsonl", "hub/old/b.jsonl")
    assert names(tmp_path / "hub", exclude=str(tmp_path / "hub/old")) == ["hub/a.jsonl"]


def test_a_foreign_file_is_refused_until_it_is_excluded(cli):
    written("package.json", b'{"name": "x"}')
    assert refusal(".").endswith("--exclude leaves it out")
    assert cli("show", ".", "--exclude", "package.json", "--json").result["inputs"]["files"] == []
