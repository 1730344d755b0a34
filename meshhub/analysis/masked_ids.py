"""Warns of ids in which AGBoss mistook digits for personal data, and replaced them with a placeholder."""

from meshhub.common.text import counted
from meshhub.engine.engine import Engine


def masked_id_warnings(engine: Engine) -> list[str]:
    [(count, example)] = engine.tuples("health/masked_ids")
    said = f"{counted(count, 'id')} masked by the writer, such as {example}"
    return [f"{said}: a receiver whose key is masked goes under the call that names it"] if count else []
