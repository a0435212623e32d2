"""Reading what blocks have produced."""

from typing import Any

from sqlmodel import col
from sqlmodel.sql.expression import SelectOfScalar

from gofer_common import packing
from gofer_common.contracts.agent import BlockResult
from gofer_common.db import owned
from gofer_common.platform import Platform
from gofer_common.tables import BlockRun
from gofer_common.tables.runs import PATH_DIGITS


def path_of(indexes: list[int] | tuple[int, ...]) -> str:
    return "".join(f"{index:0{PATH_DIGITS}}" for index in indexes)


def indexes_of(path: str) -> list[int]:
    return [int(path[at : at + PATH_DIGITS]) for at in range(0, len(path), PATH_DIGITS)]


def rows(org_id: str, run_id: str, under: str = "") -> SelectOfScalar[BlockRun]:
    """The block runs that count, within the iterations that `under` names."""
    query = owned(BlockRun, org_id).where(BlockRun.run_id == run_id, ~col(BlockRun.superseded))
    return query.where(col(BlockRun.path).between(under, under + "9" * 40)) if under else query


async def has_begun(platform: Platform, loop: BlockRun, first: str, index: int) -> bool:
    """Whether this iteration has a row for `first`, the first block of the loop's body."""
    query = owned(BlockRun, loop.org_id).where(
        BlockRun.run_id == loop.run_id,
        BlockRun.label == first,
        BlockRun.path == loop.path + path_of([index]),
        ~col(BlockRun.superseded),
    )
    return await platform.db.first(query) is not None


async def of_iterations(
    platform: Platform, loop: BlockRun, items: list[Any] | None
) -> list[list[dict[str, Any]]]:
    query = rows(loop.org_id, loop.run_id, loop.path).where(
        BlockRun.loop_label == loop.label, BlockRun.status != "running"
    )
    iterations: dict[int, list[dict[str, Any]]] = {}
    for row in await platform.db.all(query.order_by(col(BlockRun.path), col(BlockRun.created_at))):
        index = indexes_of(row.path)[-1]
        iterations.setdefault(index, []).append(
            {
                **({} if items is None else {"loop_value": items[index]}),
                "output_parameter": {"parameter_type": "output", "key": f"{row.label}_output"},
                "output_value": await packing.unpack(platform.store, row.output),
            }
        )
    return list(iterations.values())


async def failure_of(
    platform: Platform, org_id: str, block_run_id: str, alone: bool = False
) -> BlockResult:
    """How a block ended. The reason says which block and item it was, unless it was `alone`."""
    row = await platform.db.get(BlockRun, org_id, block_run_id, "block run")
    ended = BlockResult.model_validate(row.result)
    reason = ended.failure_reason or ""
    if not alone and ended.stops != "run" and not reason.startswith("Block "):
        items = ", ".join(map(str, indexes_of(row.path)))
        reason = f"Block {row.label}{f' at index {items}' if items else ''}: {reason}"
    return BlockResult(
        status=ended.status,
        failure_reason=reason,
        failure_category=ended.failure_category,
        errors=ended.errors,
        stops=ended.stops,
    )


async def of_run(
    platform: Platform, org_id: str, run_id: str, to_pack: bool = False
) -> dict[str, Any]:
    """Each block's last output, and all that was extracted, with lists flattened.

    With `to_pack`, a large output that nothing is taken from stays Encoded: decoding a table of a
    million rows would hold up every other run.
    """
    query = rows(org_id, run_id).where(BlockRun.status != "running")
    finished = await platform.db.all(query.order_by(col(BlockRun.created_at)))
    output: dict[str, Any] = {}
    for label, row in {row.label: row for row in sorted(finished, key=lambda r: r.path)}.items():
        if to_pack and row.output and "key" in row.output:
            payload = await platform.store.read(row.output["key"])
            if b'"extracted_information"' not in payload:
                output[f"{label}_output"] = packing.Encoded(payload)
                continue
        output[f"{label}_output"] = await packing.unpack(platform.store, row.output)
    top = [output[f"{row.label}_output"] for row in finished if row.loop_label is None]
    return output | {"extracted_information": _extractions(top)}


def _extractions(outputs: list[Any]) -> list[Any]:
    found: list[Any] = []
    for output in outputs:
        if isinstance(output, dict) and (data := output.get("extracted_information")) is not None:
            found += data if isinstance(data, list) else [data]
        elif isinstance(output, list):  # a loop's iterations
            entries = [entry for each in output if isinstance(each, list) for entry in each]
            found += _extractions([e.get("output_value") for e in entries if isinstance(e, dict)])
    return found
