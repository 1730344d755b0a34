"""`meshhub tree`: the tree that holds one execution."""

from typing import Annotated

import msgspec
import typer

from meshhub.cli.output import JsonFlag, print_result, say_all
from meshhub.cli.reading import Paths, Reader, reads_paths
from meshhub.common.errors import UsageError
from meshhub.common.text import well_formed


@reads_paths
def command(
    execution_id: Annotated[str, typer.Argument(metavar="EXECUTION_ID", help="Any execution in it, root or child.")],
    paths: Paths,
    reader: Reader,
    application: Annotated[
        str | None, typer.Option(metavar="NAME", help="Of several executions with that id, this application's.")
    ] = None,
    tenant: Annotated[str | None, typer.Option(metavar="ID", help="Likewise, this tenant's.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the tree that holds an execution. Of several with its id, the oldest is meant.

    Example: meshhub tree 7f3c0a52 artifacts/
    """
    from meshhub.query.scope import scope_keys, scope_notes
    from meshhub.report.text.tree import tree_lines

    owner = [name and well_formed(name) for name in (application, tenant)]
    with reader.load(paths) as dataset:
        tree = dataset.forest.holding(well_formed(execution_id), *owner, whole=not as_json)
        if tree is None:
            whose = "".join(f" of {name}" for name in owner if name is not None)
            among = f"the {dataset.window}" if dataset.window else "the records"
            raise UsageError("usage.option-value", f"no execution {execution_id}{whose} is among {among}")
        if as_json:
            print_result("tree", msgspec.to_builtins(tree) | scope_keys(dataset), dataset.warnings)
        else:
            say_all(tree_lines(tree, execution_id))
            say_all(scope_notes(dataset))
