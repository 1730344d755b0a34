"""The reference for edges, the radar and health. `roots` are always the kept records, oldest first."""

from collections import Counter, defaultdict
from datetime import timedelta
from decimal import Decimal

from tests.reference import causes, critical_path, spend
from tests.reference.executions import moment, present, printed


def grouped(pairs):
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def duration(timed):
    start, end = moment(timed.get("startedAt")), moment(timed.get("endedAt"))
    return (end - start) // timedelta(milliseconds=1) if start and end else None


def p95(durations):
    return percentile(95, durations)


def percentile(percent, durations):
    ranked = sorted(each for each in durations if each is not None and each >= 0)
    return next((each for rank, each in enumerate(ranked, 1) if 100 * rank >= percent * len(ranked)), None)


def total(amounts):
    """The sum of the amounts as they were written, with no error of its own."""
    return float(sum(Decimal(str(each)) for each in amounts))


def edges(roots):
    """Needs `trees.hang` first. Of several views from one side the last counts, and an answer beats none."""
    answered, unanswered, received = {}, {}, {}
    for call in (call for root in roots for execution in root.with_children() for call in execution.calls):
        if call.remote:
            answered[call.caller.application, call.remote["application"], call.key] = call
        else:
            unanswered |= {(call.caller.application, each.application, call.key): call for each in call.receivers}
    for root in roots:
        if root.origin:
            received[root.origin["application"], root.application, root.origin["step"]["idempotencyKey"]] = root
    sent = unanswered | answered
    calls = grouped((key[:2], told(sent.get(key), received.get(key))) for key in sent | received)
    rows = []
    for (caller, receiver), views in sorted(calls.items()):
        workflows, tools, failed, durations = zip(*views, strict=True)
        names = {"workflows": sorted(set(workflows)), "tools": sorted(set(tools) - {None})}
        figures = present(calls=len(views), failedCalls=sum(failed), p95DurationMs=p95(durations))
        rows.append({"from": caller, "to": receiver} | names | figures)
    return rows


def told(call, receiver):
    """A call's workflow, tool, whether it failed, and its duration."""
    took = duration(receiver.data) if receiver else None
    if not call:
        origin = receiver.origin
        return origin["workflow"]["name"], origin["step"].get("tool"), receiver.data["status"] == "failed", took
    failed = call.data["status"] in ("failed", "timed-out", "refused") or bool((call.remote or {}).get("refused"))
    return call.caller.workflow, call.tool, failed, took if duration(call.data) is None else duration(call.data)


def latest_runs(runs):
    by_suite = grouped(((run["application"]["name"], run["suite"]), run) for run in runs)
    return [
        max(same, key=lambda run: (moment(run["endedAt"]), -run["summary"]["passHatK"])) for same in by_suite.values()
    ]


def radar(roots, runs):
    visits = grouped(
        ((execution.application, execution.workflow, step["step"]["component"]["name"]), (execution, step))
        for root in roots
        for execution in root.with_children()
        for step in execution.data["steps"]
        if step["step"]["component"]["kind"] in ("agent", "router") and step["spend"]["calls"] > 0
    )
    passes = grouped(
        ((run["application"]["name"], run["workflow"]["name"]), all(case["passHatK"] for case in run["cases"]))
        for run in latest_runs(runs)
    )
    rows = [radar_row(*names, visits[names], passes.get(names[:2])) for names in sorted(visits)]
    return sorted(rows, key=lambda row: (not row["isCandidate"], -row["score"]))


def saved_usd(visits):
    """What all but the first visit with each input spent. Of visits at one moment, the cheapest is the first."""

    def turn(execution, step):
        began = moment(execution.record["startedAt"])
        position = next(number for number, each in enumerate(execution.data["steps"]) if each is step)
        return moment(step.get("startedAt")) or began, began, position, step["spend"]["totalUsd"]

    by_input = grouped((step["inputHash"], turn(execution, step)) for execution, step in visits)
    return total(later[-1] for turns in by_input.values() for later in sorted(turns)[1:])


def radar_row(application, workflow, component, visits, passes):
    steps = [step for _, step in visits]
    by_input = grouped((step["inputHash"], step.get("decision")) for step in steps)
    repeated = [decisions for decisions in by_input.values() if len(decisions) > 1]
    repeated_calls = sum(map(len, repeated))
    stability = sum(max(Counter(each).values()) for each in repeated) / repeated_calls if repeated else None
    spend = total(step["spend"]["totalUsd"] for step in steps)
    pass_hat_k = passes and all(passes)
    failed = sum(bool(step.get("error")) for step in steps)
    return present(
        application=application,
        workflow=workflow,
        component=component,
        kind=min(step["step"]["component"]["kind"] for step in steps),
        calls=len(steps),
        spendUsd=spend,
        repeatedInputs=len(repeated),
        repeatedCalls=repeated_calls,
        stability=stability,
        passHatK=pass_hat_k,
        score=spend * (stability or 0),
        isCandidate=len(steps) >= 50 and (stability or 0) >= 0.95 and pass_hat_k is not False,
        executions=[each.id for each in dict.fromkeys(execution for execution, _ in visits)][:20],
        failedCalls=failed,
        savedUsd=saved_usd(visits),
        cautions=["failing"] * (failed > len(steps) / 2) + ["few-repeats"] * (repeated_calls < max(len(steps) / 2, 20)),
    )


def health(roots, starts):
    """By application. `starts` are the records at which cycles are cut."""
    found = {each: causes.root_cause(each, starts) for each in roots if each.data["status"] == "failed"}
    return {
        name: health_of([each.data for each in own]) | answers_of(own, starts, causes.of_application(name, found))
        for name, own in grouped((each.application, each) for each in roots).items()
    }


def answers_of(roots, starts, counted_causes):
    timed = [each for each in roots if (duration(each.data) or 0) >= 0 and each.data.get("endedAt")]
    return present(
        p50DurationMs=percentile(50, (duration(each.data) for each in timed)),
        p95ActiveMs=p95(map(critical_path.active_ms, timed)),
        causes=counted_causes,
        ownSpendUsd=float(sum(spend.own_spend(each, starts) for each in roots)),
        unpricedCalls=sum(map(spend.unpriced_calls, roots)),
    )


def health_of(records):
    statuses = Counter(record["status"] for record in records)
    ended = sum(bool(record.get("endedAt")) or record["status"] == "failed" for record in records)
    days = grouped((moment(record["startedAt"]).date().isoformat(), record["spend"]["totalUsd"]) for record in records)
    return present(
        executions=len(records),
        **{status: statuses[status] for status in ("failed", "cancelled", "paused")},
        failureRate=statuses["failed"] / ended if ended else 0,
        p95DurationMs=p95(map(duration, records)),
        spendUsd=total(record["spend"]["totalUsd"] for record in records),
        spendByDay=[{"day": day, "usd": total(days[day])} for day in sorted(days)],
        errorCodes=dict(Counter(code for record in records for code in codes(record.get("error")))),
        firstStartedAt=printed(moment(records[0]["startedAt"])),
        lastStartedAt=printed(moment(records[-1]["startedAt"])),
    )


def codes(error):
    if not error:
        return set()
    return ({error["code"]} if error["code"].startswith(("limit.", "mesh.")) else set()) | codes(error.get("cause"))
