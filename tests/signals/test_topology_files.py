import pytest

from meshhub.common import limits
from meshhub.common.errors import InputError
from meshhub.signals.topology import DEFAULT, read_topology
from tests.signals.support import agent, payloads, topology

LEAF = agent("leaf")
AS_TYPED = """threshold = 50
[[agent]]
id = "t0-temp"
tier = 0
reduction = "weighted-mean"
class = "temp"
[[agent]]
class = "vibe"  # any order
reduction = "weighted-mean"
tier = 0
id = 't0-vibe'
[[agent]]
id = "t1-site"
tier = 1
reduction = "weighted-mean"
children = ["t0-temp", "t0-vibe",]
[[agent]]
id = "t2-fleet"
tier = 2
reduction = "max"
children = ["t1-site"]"""


def test_a_file_from_notepad_reads_as_a_clean_one(tmp_path):
    (tmp_path / "t.toml").write_text(AS_TYPED, encoding="utf-8-sig", newline="\r\n")
    assert read_topology(tmp_path / "t.toml") == DEFAULT


@pytest.mark.parametrize(
    ("agents", "said"),
    [
        ([], "there is no agent"),
        ([LEAF, LEAF], '2 agents have the id "leaf"'),
        ([LEAF, agent("other")], 'no agent reads "leaf" or "other"'),
        ([LEAF, agent("top", 1, children=["lead"])], 'agent "top" has an unknown child, "lead"'),
        ([agent("a", 1, children=["b"]), agent("b", 2, children=["a"])], 'a cycle: "a" reads "b" reads "a"'),
        ([agent("a", 1, children=["a"])], 'a cycle: "a" reads "a"'),
        ([LEAF, agent("a", 1, children=["leaf"]), agent("b", 1, children=["a"])], '"a", which is not of a lower tier'),
        ([LEAF, agent("top", 1, children=["leaf", "leaf"])], 'lists its child "leaf" 2 times'),
        ([agent("top", 1)], "has no children"),
        ([LEAF, agent("top", 0, children=["leaf"])], 'agent "top" is of tier 0'),
        ([LEAF, agent("top", 1, children=["leaf"], class_="temp")], "belong to tier 0"),
        ([agent("a", class_="temp", device="d")], "both a class and a device"),
        ([LEAF, agent("top", 1, "linear", children=["leaf"])], 'not so for "leaf"'),
        ([LEAF, agent("top", 1, "max", coefficients={"leaf": 1})], "only the linear reduction"),
        ([LEAF, agent("top", 1, "linear", coefficients={"leaf": float("inf")})], "not a finite number"),
        ([agent("a", 0, "mean")], "agent[0].reduction: 'mean' is not weighted-mean, max, sum or linear"),
        ([LEAF, agent("a", clas="temp")], "agent[1]: unknown key `clas`"),
        ([agent("a", -1)], "agent[0].tier"),
        ([agent("a", class_="x" * limits.SIGNAL_PAYLOAD_BYTES)], "past the limit of 1 MiB"),
    ],
)
def test_a_fault_is_named_with_its_place(agents, said):
    with pytest.raises(InputError) as refused:
        topology(*agents)
    assert said in refused.value.message


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"threshold = 50,5", "at line 1"),
        ("threshold =\u00a050".encode(), "\\xa0"),
        (b"agent = []", "missing key `threshold`"),
        (AS_TYPED.replace("50", "nan").encode(), "threshold is not a finite number"),
        (AS_TYPED.encode("utf-16"), "is UTF-16"),
        (b"a = " + b"[" * 5000, "nests too deeply"),
        (b"#\n" + b"#" * limits.TOPOLOGY_BYTES, "past the limit of 8 MiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_leaves_the_log_as_it_was(content, said, signals, append, root, tmp_path):
    append()
    (tmp_path / "t.toml").write_bytes(content)
    refused = signals("cascade", "--topology", "t.toml")
    assert (refused.status, len(payloads(root))) == (3, 6)
    assert refused.error["message"].startswith("t.toml")
    assert said in refused.error["message"]
