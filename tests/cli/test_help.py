"""The help is laid out for someone who knows their job, and not yet the commands."""

import re

from meshhub.cli.main import COMMANDS


def sections(printed):
    """The first word of each entry, by the heading that it stands under."""
    blocks = re.findall(r"^(\S.*):\n((?:  .*\n)+)", printed, re.MULTILINE)
    return {heading: re.findall(r"^  (\S+)", entries, re.MULTILINE) for heading, entries in blocks}


def test_every_command_is_listed_once_under_a_job_with_its_summary_whole(cli):
    printed = cli("--help").out
    jobs = sections(printed)
    del jobs["Options"]
    assert sorted(name for names in jobs.values() for name in names) == sorted(set(COMMANDS))
    assert "check" in jobs["Decide on a release"]
    assert "..." not in printed.partition("\n")[2]


def test_shared_options_stand_apart_and_one_that_a_command_redefines_is_its_own(cli):
    printed = cli("radar", "--help").out
    listed = sections(printed)
    assert printed.startswith("Usage: meshhub radar [OPTIONS] PATH...\n")
    assert {"--step", "--application", "--json"} <= set(listed["Options"])
    assert {"--since", "--where"} <= set(listed["Shared options: what to read"]) - set(listed["Options"])
    assert "--threads" in listed["Shared options: speed and memory"]
