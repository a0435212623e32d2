"""Which credential a parameter stands for, here and now."""

from collections.abc import Awaitable, Callable
from unicodedata import normalize

from sqlmodel import col, func, or_, select

from gofer_common import agent_runs, sealed
from gofer_common.contracts import outside
from gofer_common.contracts.agent import CredentialParameter, OutsideParameter
from gofer_common.db import Database
from gofer_common.errors import InvalidError, RefusedError
from gofer_common.platform import Platform
from gofer_common.tables import Credential, Run
from gofer_orchestrator import templates

_LONGEST_NAME = 200


async def choose(
    db: Database, run: Run, parameter: CredentialParameter, render: Callable[[str], Awaitable[str]]
) -> str:
    """The first candidate that no site has turned down in this run, or else the last."""
    rejected: list[str] = []
    if len(parameter.candidates) > 1:
        query = select(col(Run.rejected_logins)).where(Run.id == run.id, Run.org_id == run.org_id)
        rejected = (await db.execute(query)).scalar_one()
    for candidate in parameter.candidates:
        if candidate not in parameter.fixed_ids:
            candidate = await _named(db, run, parameter.key, await render(candidate))
        if candidate not in rejected:
            break
    return candidate


async def locate(
    platform: Platform, run: Run, parameter: OutsideParameter, place: dict[str, str]
) -> str:
    """An item in an outside vault, as a credential that the run is granted."""
    if blank := [name for name, text in place.items() if not text.strip()]:
        raise InvalidError(f"The {blank[0]} of {parameter.key} is blank here.")
    place = {name: text.strip() for name, text in place.items()}
    reference = outside.Reference(vault_type=parameter.vault_type, kind=parameter.kind, place=place)
    request = outside.Locate(org_id=run.org_id, reference=reference)
    credential_id = (await platform.bus.call(outside.LOCATE, request)).credential_id
    if _may_come_from_a_page(run, parameter):
        _require_origins(await platform.db.get(Credential, run.org_id, credential_id, "credential"))
    await agent_runs.grant(platform.db, run, credential_id)
    return credential_id


def _may_come_from_a_page(run: Run, parameter: OutsideParameter) -> bool:
    """False if the author, or the caller through an input, chose the item."""
    if run.spec.get("is_task"):  # its caller wrote every field, and none is a template
        return False
    declared = run.spec["agent"]["workflow_definition"]["parameters"]
    callers = set() if run.parent_run_id else set(run.spec["inputs"])
    texts = parameter.place.values()
    named = {name for text in texts for name in templates.names(text)}
    return bool(
        (named | {each["key"] for each in declared if each["key"] in texts} - {parameter.key})
        - callers
    )


def _require_origins(row: Credential) -> None:
    if not row.origins:
        own = "Give it its site, in the Studio or with `gofer credentials update NAME --origin`."
        fix = "Give the item a website in its vault, or name it in the agent." if row.vault else own
        raise RefusedError(
            f"The credential {row.name!r} lists no origins, so data can't choose it. {fix}"
        )


async def _named(db: Database, run: Run, key: str, text: str) -> str:
    """The name may come from a page or a file, so the credential must say where it may go."""
    name = text.replace("\0", "").strip()[: _LONGEST_NAME + 1]
    if not name:
        raise InvalidError(f"The credential for {key} is blank here. Give its name or id.")
    spellings = [func.lower(normalize(form, name)) for form in ("NFC", "NFD")]
    query = sealed.listed(run.org_id).where(
        or_(Credential.id == name, func.lower(func.trim(Credential.name)).in_(spellings)),
    )
    alike = await db.all(query.order_by(col(Credential.id)))
    found = [row for row in alike if name in (row.id, row.name)] or alike
    if not found:
        raise InvalidError(
            f"There is no credential {name!r}, for {key}. Use a name or id from "
            "`gofer credentials list`, or add it with `gofer credentials add`."
        )
    if len(found) > 1:
        ids = ", ".join(row.id for row in found[:5])
        raise InvalidError(f"{len(found)} credentials are named {name!r}. Give its id: {ids}.")
    _require_origins(found[0])
    await agent_runs.grant(db, run, found[0].id)
    return found[0].id
