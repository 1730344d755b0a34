"""The reference for spend, in exact decimals. `starts` are the records at which cycles are cut."""

from decimal import Decimal


def usd(number):
    return Decimal(str(number))


def trace(root):
    return root.data["spend"].get("trace") or []


def kind_of(line):
    if line.get("costSource") != "tool":
        return "model"
    return "bill" if line["model"].startswith("a2a:") else "tool"


def receivers_under(root, starts):
    return [it for each in root.with_children() for call in each.calls for it in call.receivers if it not in starts]


def passed_on(root, starts):
    receivers, passed = receivers_under(root, starts), Decimal(0)
    for application in {each.application for each in receivers}:
        bills = [line for line in trace(root) if kind_of(line) == "bill" and line["model"] == f"a2a:{application}"]
        spent = sum(usd(each.data["spend"]["totalUsd"]) for each in receivers if each.application == application)
        passed += min(sum(usd(line["costUsd"]) for line in bills), spent)
    return passed


def own_spend(root, starts):
    return usd(root.data["spend"]["totalUsd"]) - passed_on(root, starts)


def unpriced_calls(root):
    return sum(line.get("costSource") in ("unpriced", "unknown") for line in trace(root))


def members(root, starts):
    """The records of the request that begins here."""
    return [root, *(below for each in receivers_under(root, starts) for below in members(each, starts))]


def totals(roots, requests, starts):
    traced = {
        kind: sum(usd(line["costUsd"]) for root in roots for line in trace(root) if kind_of(line) == kind)
        for kind in ("model", "tool", "bill")
    }
    unmatched = traced["bill"] - sum(passed_on(root, starts) for root in roots)
    orphans = sum(usd(root.data["spend"]["totalUsd"]) for root in requests if root.origin)
    amounts = {
        "totalUsd": sum(own_spend(root, starts) for root in roots),
        "modelsUsd": traced["model"],
        "toolsUsd": traced["tool"],
        "unmatchedBillsUsd": unmatched,
        "untracedUsd": sum(usd(root.data["spend"]["totalUsd"]) for root in roots) - sum(traced.values()),
        "possibleOverlapUsd": min(unmatched, orphans),
    }
    return {key: float(each) for key, each in amounts.items()} | {"unpricedCalls": sum(map(unpriced_calls, roots))}
