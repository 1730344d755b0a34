"""The same questions, put to the reference and to meshhub."""

import contextlib
import json
import tempfile
from pathlib import Path

import msgspec
from hypothesis import HealthCheck, Phase, settings

import meshhub
from tests.reference import figures, trees
from tests.reference.executions import kept, moment
from tests.support.declared import save
from tests.support.records import export


def quick(examples):
    phases = [Phase.generate]  # a mesh comes from a seed, which does not shrink
    return settings(
        max_examples=examples, derandomize=True, deadline=None, phases=phases, suppress_health_check=list(HealthCheck)
    )


@contextlib.contextmanager
def new_folder():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        yield Path()


def assert_same(actual, expected):
    for question, answer in expected.items():
        assert actual[question] == answer, question


def write(folder, mesh, files=1):
    """Gives the (file, record) pairs in the order that they will be read."""
    lines = []
    for number in range(files):
        path = export(folder / f"{number:03}.jsonl", *mesh.records[number::files])
        lines += [(path.name, each) for each in mesh.records[number::files]]
    for number, run in enumerate(mesh.runs):
        save(folder / f"run-{number}.json", run)
    return lines


def of_reference(lines, runs, since=None, until=None):
    def is_inside(record):
        start = moment(record["startedAt"])
        return (not since or moment(since) <= start) and (not until or start < moment(until))

    everything = kept(lines)
    roots = [each for each in everything if is_inside(each.record)]
    cut_off = {(each.application, each.id) for each in everything if not is_inside(each.record)}
    above = trees.hang(roots)
    whole = trees.trees(roots, above, cut_off)
    counted = {identity(each.record) for each in roots}
    return {
        "records": len(roots),
        "duplicates": sum(identity(each) in counted for _, each in lines) - len(roots),
        "edges": figures.edges(roots),
        "health": figures.health(roots, trees.cycle_starts(roots, above)),
        "radar": figures.radar(roots, runs),
        "trees": [trees.summary(each) for each in whole],
        "whole trees": sorted(whole, key=root_of),
    }


def of_meshhub(*paths, **options):
    with meshhub.load(*paths, **options) as hub:
        return msgspec.to_builtins(
            {
                "records": hub.inputs.records,
                "duplicates": hub.inputs.duplicates,
                "edges": hub.edges,
                "health": {each.application: each.records for each in hub.health if each.records},
                "radar": hub.radar,
                "trees": hub.trees,
                "whole trees": sorted(unmarked([*hub._dataset.forest.preferred(None).values()]), key=root_of),
            }
        )


def without_files(answers):
    return without(answers, "file")


def unmarked(whole_trees):
    """As JSON, without causes, times and totals: those are compared on meshes in which no two pieces tie."""
    marks = ("cause", "handled", "time", "totals", "isCause", "isCritical", "criticalSteps", "unpricedCalls")
    return without(msgspec.to_builtins(whole_trees), *marks)


def without(answers, *keys):
    def drop(fields):
        return {key: value for key, value in fields.items() if key not in keys}

    return json.loads(json.dumps(answers), object_hook=drop)


def root_of(tree):
    return [tree["root"][key] for key in ("application", "tenantId", "executionId")]


def identity(record):
    return record["application"]["name"], record["tenantId"], record["executionId"]
