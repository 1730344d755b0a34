"""The reference for execution trees. `roots` are always the kept records, oldest first."""

from tests.reference.executions import moment, present, printed


def hang(roots):
    """Puts each receiver under its call. Gives the call of every record that has one."""
    executions = [each for root in roots for each in root.with_children()]
    above = {}
    for root in roots:
        if not root.origin:
            continue
        wanted = root.origin["application"], root.origin["executionId"]
        named = [each for each in executions if (each.application, each.id) == wanted]
        calls = [call for each in named for call in each.calls if call.key == root.origin["step"]["idempotencyKey"]]
        if calls:
            above[root] = best_fit([call for call in calls if call.caller is calls[0].caller], root)
            above[root].receivers.append(root)
    return above


def best_fit(tries, receiver):
    """Of one execution's calls with one key: one that names it, got no answer, names its application, or any."""
    theirs = [call for call in tries if call.remote and call.remote["application"] == receiver.application]
    naming = [call for call in theirs if call.remote["executionId"] == receiver.id]
    return (naming or [call for call in tries if not call.remote] or theirs or tries)[0]


def cycle_starts(roots, above):
    root_of = {each: root for root in roots for each in root.with_children()}
    starts = set()
    for root in roots:
        path = [root]
        while path[-1] in above and root_of[above[path[-1]].caller] not in path:
            path.append(root_of[above[path[-1]].caller])
        is_on_cycle = path[-1] in above and root_of[above[path[-1]].caller] is root
        if is_on_cycle and root is min(path, key=roots.index):
            starts.add(root)
    return starts


def trees(roots, above, cut_off):
    """Every listed tree, whole. `cut_off` has the application and id of the records outside the window."""
    starts = cycle_starts(roots, above)
    listed = []
    for root in roots:
        if root in above and root not in starts:
            continue
        top = drawn(root, starts, cut_off)
        executions = depth_first(top)
        stubs = [call["target"] for each in executions for call in each["calls"] if call["target"]["kind"] == "stub"]
        applications = list(dict.fromkeys(each["application"] for each in executions + stubs))
        caller = root.origin and {key: root.origin[key] for key in ("application", "executionId")}
        if len(applications) > 1 or caller:
            counts = {"executions": len(executions), "stubs": len(stubs)}
            listed.append(present(root=top, applications=applications, **counts, calledBy=caller))
    return listed


def drawn(execution, starts, cut_off):
    children = [drawn(each, starts, cut_off) for each in execution.children]
    record = execution.data
    timed = [record] if record is execution.record else record["steps"]
    return present(
        kind="execution",
        application=execution.application,
        executionId=execution.id,
        workflow=execution.workflow,
        status=record["status"],
        tenantId=execution.record["tenantId"],
        **span(timed),
        errorCode=(record.get("error") or {}).get("code"),
        spendUsd=record["spend"]["totalUsd"],
        file=execution.file,
        calls=[
            {"tool": call.tool, "key": call.key, "status": call.data["status"], "target": target} | span([call.data])
            for call in execution.calls
            for target in targets(call, starts, cut_off)
        ],
        children=[each for each in children if each["calls"] or each["children"]],
    )


def span(timed):
    starts, ends = ([moment(each[key]) for each in timed if each.get(key)] for key in ("startedAt", "endedAt"))
    return present(startedAt=printed(min(starts, default=None)), endedAt=printed(max(ends, default=None)))


def targets(call, starts, cut_off):
    stubs = [(each.application, each.id, "cycle") for each in call.receivers if each in starts]
    reached = {each.application for same in call.caller.calls if same.key == call.key for each in same.receivers}
    if call.remote and call.remote["application"] not in reached:
        named = call.remote["application"], call.remote["executionId"]
        reason = "outside the window" if named in cut_off else "not exported"
        stubs.append((*named, "refused" if call.remote.get("refused") else reason))
    return [drawn(each, starts, cut_off) for each in call.receivers if each not in starts] + [
        {"kind": "stub", "application": application, "executionId": execution_id, "reason": reason}
        for application, execution_id, reason in sorted(stubs)
    ]


def depth_first(node):
    receivers = [call["target"] for call in node["calls"] if call["target"]["kind"] == "execution"]
    return [node, *(below for each in node["children"] + receivers for below in depth_first(each))]


def summary(tree):
    root = {"rootExecutionId": tree["root"]["executionId"], "application": tree["root"]["application"]}
    return root | {key: tree[key] for key in ("applications", "executions", "stubs")}
