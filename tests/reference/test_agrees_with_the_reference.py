"""Edges, trees, the radar and health are those that the plain reference works out."""

import json
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

import meshhub
from tests.reference import answers, trees
from tests.reference.answers import assert_same, new_folder, quick
from tests.reference.executions import kept
from tests.reference.meshes import ODD_NAMES, STARTS, Maker, meshes
from tests.support.records import at


@quick(24)
@given(meshes(), st.integers(1, 4))
def test_every_figure(mesh, files):
    with new_folder() as folder:
        lines = answers.write(folder, mesh, files)
        assert_same(answers.of_meshhub(folder, cache=False), answers.of_reference(lines, mesh.runs))


@pytest.mark.long
@quick(8)
@given(meshes(), st.lists(st.sampled_from(STARTS), min_size=2, max_size=2, unique=True).map(sorted))
def test_every_figure_within_a_window(mesh, bounds):
    window = {"since": at(bounds[0]), "until": at(bounds[1])}
    with new_folder() as folder:
        lines = answers.write(folder, mesh, 2)
        assert_same(answers.of_meshhub(folder, **window), answers.of_reference(lines, mesh.runs, **window))


def test_an_id_finds_the_tree_of_the_oldest_execution_that_has_it():
    mesh = Maker(random.Random(1), ODD_NAMES[:4], 30, 1).mesh()
    with new_folder() as folder:
        lines = answers.write(folder, mesh)
        oldest = {each.id: root for root in reversed(kept(lines)) for each in root.with_children()}
        tree_of = {
            (node["application"], node["tenantId"], node["executionId"], node.get("startedAt")): tree
            for tree in answers.of_reference(lines, [])["whole trees"]
            for node in trees.depth_first(tree["root"])
        }
        wanted = {
            key: tree_of.get((*answers.identity(root.record), trees.span([root.record])["startedAt"]))
            for key, root in oldest.items()
        }
        wanted = [(key, tree) for key, tree in wanted.items() if tree][:12]
        assert len(wanted) == 12
        with meshhub.load(folder) as hub:
            assert [(key, answers.unmarked(hub.tree(key))) for key, _ in wanted] == wanted


def test_the_meshes_hold_the_hard_cases():
    made = [Maker(random.Random(seed), ODD_NAMES[:4], 40, 3).mesh() for seed in range(6)]
    said = json.dumps([answers.of_reference([("f", each) for each in mesh.records], mesh.runs) for mesh in made])
    for sign in ('"cycle"', '"not exported"', '"refused"', '"calledBy"', '"isCandidate": true', '"passHatK": false'):
        assert sign in said
