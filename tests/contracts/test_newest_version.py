"""The highest version describes an application, and one version is described once."""

from itertools import permutations

import pytest

from meshhub.contracts.versions import newest_snapshots
from tests.support.declared import snapshot
from tests.support.documents import described


@pytest.mark.parametrize(
    ("older", "newer"),
    [
        ("1.9.0", "1.10.0"),
        ("1.0", "1.0.1"),
        ("1.09", "1.10"),
        ("1.0.0-rc.2", "1.0.0-rc.10"),
        ("1.0.0-rc.1", "1.0.0"),
        ("1.0.0", "1.0.1-rc.1"),
        ("1.0.0+build.9", "1.0.0+build.10"),
        ("v1.9.0", "1.10.0"),
        ("v2", "v10.0"),
        ("2026-9-30", "2026-10-01"),
        ("build-9", "build-10"),
        pytest.param("9" * 5000, "1" + "0" * 5000, id="thousands of digits"),
    ],
)
def test_the_highest_version_counts_in_either_order(older, newer):
    for versions in permutations([older, newer]):
        assert newest_snapshots(described(snapshot("a", version)) for version in versions)["a"].version == newer


def test_applications_keep_the_order_in_which_they_were_first_read():
    newest = newest_snapshots(map(described, [snapshot("b", "1"), snapshot("a", "1"), snapshot("b", "2")]))
    assert [(name, each.version) for name, each in newest.items()] == [("b", "2"), ("a", "1")]


def test_two_different_snapshots_of_one_version_are_refused(cli, write):
    others = snapshot("a", "1.0.1"), snapshot("b"), snapshot("a")
    assert cli("validate", write(snapshot("a"), *others)).status == 0
    assert cli("show", write(snapshot("a"), *others, snapshot("a", roles=["new"]))).err == (
        "[hub.duplicate-application] a 1.0.0 is described twice: by hub/000.json and by hub/004.json\n"
    )
