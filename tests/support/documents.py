"""From made-up documents to results, as the hub gets there."""

import pytest

from meshhub.common.errors import InputError
from meshhub.contracts.federation import check_contracts
from meshhub.contracts.versions import newest_snapshots
from meshhub.formats.agboss.snapshots import read_snapshot


def described(document):
    """The snapshot, as read from `<application>.json`, which must give no warning."""
    snapshot, warnings = read_snapshot(document, f"{document['result']['application']['name']}.json")
    assert warnings == []
    return snapshot


def check(*documents):
    return check_contracts(newest_snapshots(map(described, documents)))


def messages(*documents):
    return [problem.message for problem in check(*documents).problems]


def refusal(read, document):
    with pytest.raises(InputError) as caught:
        read(document, "f.json")
    return str(caught.value)


def changed(document, path, value):
    """The document with the value at a path such as `result.workflows[0].name` set."""
    *parents, last = (int(key) if key.isdigit() else key for key in path.replace("[", ".").replace("]", "").split("."))
    holder = document
    for key in parents:
        holder = holder[key]
    holder[last] = value
    return document
