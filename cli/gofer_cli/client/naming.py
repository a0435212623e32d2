"""Finding something by what the user calls it."""

from collections.abc import Mapping

from gofer_cli.failure import Invalid


def id_of(name: str, names: Mapping[str, str | None], kind: str, see: str) -> str:
    """`names` are by id, and `name` may be an id. `see` is the command that lists them."""
    found = [each_id for each_id, own in names.items() if name in (each_id, own)]
    if not found:
        raise Invalid(f"There is no {kind} {name!r}. See {see}.")
    if len(found) > 1:
        raise Invalid(
            f"Several {kind}s are named {name!r}. Use one of their ids: {', '.join(found)}."
        )
    return found[0]
