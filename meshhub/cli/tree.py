"""`meshhub tree`: the tree that holds one execution."""

from typing import Annotated

import msgspec
import typer

from meshhub.cli.output import JsonFlag, print_result, say_all
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.common.errors import UsageError
from meshhub.common.text import well_formed
from meshhub.dataset import Dataset

_ID_HELP = "The id of a trace, or of any execution in the request. A unique start of an id will do."
_IDS_OFFERED = 3


@reads_paths
def command(
    execution_id: Annotated[str, typer.Argument(metavar="EXECUTION_ID", help=_ID_HELP)],
    paths: Paths,
    reader: Reader,
    application: Annotated[
        str | None, typer.Option(metavar="NAME", help="If several executions have that id, take this application's.")
    ] = None,
    tenant: Annotated[str | None, typer.Option(metavar="ID", help="If several have it, take this tenant's.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Print one request as a tree of calls, with its critical path and its root cause.

    The critical path is the chain of calls that the request waited for. `meshhub failures` gives ids of failed
    requests, and `meshhub sql --help` has a query for the slowest. If several executions have the id, the oldest is
    taken.

    Example: meshhub tree 7f3c0a52 traces/
    """
    from meshhub.query.scope import scope_keys, scope_notes
    from meshhub.report.text.tree import tree_lines

    owner = [name and well_formed(name) for name in (application, tenant)]
    with reader.load(paths) as dataset:
        whole_id = _completed(dataset, well_formed(execution_id), *owner)
        request = dataset.forest.request_holding(whole_id, *owner, whole=not as_json)
        if request is None:
            whose = "".join(f" of {name}" for name in owner if name is not None)
            among = f"the {dataset.window}" if dataset.window else "the records"
            raise UsageError("usage.option-value", f"no execution {execution_id}{whose} is among {among}")
        tree = request.tree
        if not dataset.reports_on(*tree.applications):
            raise UsageError("usage.option-value", f"the tree of {whole_id} does not touch {dataset.narrowing}")
        if as_json:
            print_result("tree", msgspec.to_builtins(tree) | scope_keys(dataset), dataset.warnings)
        else:
            say_all(tree_lines(tree, whole_id, request.durations_ms))
            say_all(scope_notes(dataset))


def _completed(dataset: Dataset, start: str, application: str | None, tenant: str | None) -> str:
    """The only id that begins with `start`. If `start` is a whole id, or begins none, it is returned unchanged."""
    ids = dataset.forest.ids_starting(start, application, tenant, _IDS_OFFERED + 1) if start else []
    if len(ids) > 1 and start not in ids:
        offered = ", ".join(ids[:_IDS_OFFERED]) + ", …" * (len(ids) > _IDS_OFFERED)
        raise UsageError("usage.option-value", f"several execution ids start with {start}: {offered}")
    return ids[0] if ids else start
