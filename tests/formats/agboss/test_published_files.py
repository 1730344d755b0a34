"""The files that the AGBoss project published give what that project says of them."""

import json

from meshhub.formats.agboss.eval_runs import read_eval_run
from meshhub.model.declared import EvalSummary
from tests.support.documents import check
from tests.support.places import SHARED, needs_shared

pytestmark = needs_shared


def published(*patterns):
    return [json.loads(path.read_bytes()) for each in patterns for path in sorted((SHARED / "real").glob(each))]


def test_the_compatible_snapshots_have_two_edges_and_no_problem():
    found = check(*published("compatible/*"))
    assert [(each.edge.to, each.is_checked) for each in found.pairings] == [
        ("billing-application", True),
        ("catalog-application", True),
    ]
    assert (found.problems, found.undeclared) == ([], [])


def test_the_breaking_snapshots_break_both_contracts():
    problems = check(*published("compatible/triage*", "breaking/*")).problems
    assert [each.message for each in problems] == [
        'input BillingInquiryDto: field "accountRegion" is now required; the sender does not send it',
        "catalog-application › catalog-mcp lookup-sku-tool: no such export",
    ]
    assert [reached.workflow for each in problems for reached in each.blast_radius] == ["triage-workflow"] * 2


def test_the_eval_run_is_read():
    run = read_eval_run(*published("desk/*"), "run.json")
    assert (run.suite, run.runs, run.summary) == ("desk-eval-suite", 2, EvalSummary(2, 2, 2, 0))
