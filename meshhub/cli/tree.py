"""`meshhub tree`: the tree that holds one execution."""

from typing import Annotated

import msgspec
import typer

from meshhub.cli.output import JsonFlag, print_result, say_all
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.common.errors import UsageError
from meshhub.common.text import well_formed
from meshhub.dataset import Dataset

_ID_HELP = "Any execution in it, or the id of a trace. The start of an id will do if only one has it."
_IDS_OFFERED = 3


@reads_paths
def command(
    execution_id: Annotated[str, typer.Argument(metavar="EXECUTION_ID", help=_ID_HELP)],
    paths: Paths,
    reader: Reader,
    application: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of several executions with that id, this application's.")
    ] = None,
    tenant: Annotated[str | None, typer.Option(metavar="ID", help="Likewise, this tenant's.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the tree that holds an execution, with its critical path and its root cause.

    Of several executions with one id, the oldest is meant.

    Example: meshhub tree 7f3c0a52 artifacts/
    """
    from meshhub.query.scope import scope_keys, scope_notes
    from meshhub.report.text.tree import tree_lines

    owner = [name and well_formed(name) for name in (application, tenant)]
    with reader.load(paths) as dataset:
        whole_id = _completed(dataset, well_formed(execution_id), *owner)
        tree = dataset.forest.holding(whole_id, *owner, whole=not as_json)
        if tree is None:
            whose = "".join(f" of {name}" for name in owner if name is not None)
            among = f"the {dataset.window}" if dataset.window else "the records"
            raise UsageError("usage.option-value", f"no execution {execution_id}{whose} is among {among}")
        if not dataset.reports_on(*tree.applications):
            raise UsageError("usage.option-value", f"the tree of {whole_id} does not touch {dataset.narrowing}")
        if as_json:
            print_result("tree", msgspec.to_builtins(tree) | scope_keys(dataset), dataset.warnings)
        else:
            say_all(tree_lines(tree, whole_id))
            say_all(scope_notes(dataset))


def _completed(dataset: Dataset, start: str, application: str | None, tenant: str | None) -> str:
    """The one id that begins so. An id that is whole already, or that begins none, comes back as it is."""
    ids = dataset.forest.ids_starting(start, application, tenant, _IDS_OFFERED + 1) if start else []
    if len(ids) > 1 and start not in ids:
        offered = ", ".join(ids[:_IDS_OFFERED]) + ", …" * (len(ids) > _IDS_OFFERED)
        raise UsageError("usage.option-value", f"several execution ids start with {start}: {offered}")
    return ids[0] if ids else start
