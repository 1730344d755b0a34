"""The warning about ids in which AGBoss took digits for personal data and put a placeholder."""

from meshhub.common.text import counted
from meshhub.engine.engine import Engine


def masked_id_warnings(engine: Engine) -> list[str]:
    [(count, example)] = engine.tuples("health/masked_ids")
    said = f"{counted(count, 'id')} masked by the writer, such as {example}"
    return [f"{said}: a receiver whose key is masked goes under the call that names it"] if count else []
