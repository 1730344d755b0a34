"""Checks the applications that `--config` names, for the commands that do not otherwise work out any result."""

from collections.abc import Sequence
from dataclasses import replace

from meshhub.common.settings import Settings
from meshhub.ingest.standard_input import STDIN_PATH


def unknown_applications(paths: Sequence[str], settings: Settings) -> list[str]:
    """A warning for each table that matches no application. The paths are read only if there is a table."""
    from meshhub.dataset import read_dataset

    config = settings.config
    if not (config.applications or config.teams):
        return []
    if STDIN_PATH in paths:
        return [f"{config.file}: its applications were not checked, since standard input can be read only once"]
    whole = replace(settings, tenants=(), conditions=(), applications=(), teams=())
    with read_dataset(paths, whole, None) as dataset:
        return dataset.notes_on_config()
