"""Schedules arrive disabled: while the old server still fires them, all would be done twice."""

from datetime import UTC, datetime, timedelta
from typing import Annotated, Any

from pydantic import AwareDatetime, BaseModel, BeforeValidator, PositiveInt, ValidationError

from gofer import Gofer, InvalidError, Schedule
from gofer_cli.moving.credentials import Credentials
from gofer_cli.moving.haul import Item, objects


def _in_utc(given: Any) -> Any:
    time = datetime.fromisoformat(given) if isinstance(given, str) else given
    return time.replace(tzinfo=UTC) if isinstance(time, datetime) and not time.tzinfo else time


Moment = Annotated[AwareDatetime, BeforeValidator(_in_utc)]


class Theirs(BaseModel):
    timezone: str
    cron_expression: str | None = None
    interval_seconds: PositiveInt | None = None
    first_fire_at: Moment | None = None
    run_at: Moment | None = None
    parameters: dict[str, Any] | None = None
    name: str | None = None
    description: str | None = None


def move(client: Gofer, item: Item, credentials: Credentials, dry_run: bool) -> None:
    ours = client.schedules.of_agent(item.agent_id) if item.agent_id and item.schedules else []
    for given in item.schedules:
        name = f"The schedule {given.get('name') or given.get('workflow_schedule_id')}"
        try:
            theirs = Theirs.model_validate(given)
        except ValidationError as error:
            item.note(f"{name} was left out: its {error.errors()[0]['loc'][0]} can't be read.")
            continue
        if same := next((each for each in ours if _key(each) == _key(theirs)), None):
            ours.remove(same)
        elif theirs.run_at and (
            theirs.run_at < _now() or given.get("dispatch_status") == "canceled"
        ):
            continue
        elif missing := _map_credentials(item, theirs, credentials):
            item.note(f"{name} needs a credential. Enter it, and import again: {missing}")
        elif dry_run or not item.agent_id:
            item.note(f"{name} would be added, disabled.")
        else:
            item.note(f"{name} {_create(client, item.agent_id, theirs, given.get('enabled'))}")


def _create(client: Gofer, agent_id: str, theirs: Theirs, was_enabled: object) -> str:
    first, seconds = theirs.first_fire_at, theirs.interval_seconds
    if first and seconds and first < (soon := _now() + timedelta(minutes=1)):
        interval = timedelta(seconds=seconds)
        theirs.first_fire_at = first + ((soon - first) // interval + 1) * interval  # in step
    settings: dict[str, Any] = theirs.model_dump() | {"enabled": False}
    try:
        made = client.schedules.create(agent_id, **settings)
    except InvalidError as error:
        return f"was left out: {error}"
    if not was_enabled:
        return "was added, and is disabled as it was."
    command = f"gofer schedule enable {made.workflow_schedule_id}"
    return f"is disabled. Turn it off on the old server, and then: `{command}`"


def _key(schedule: Schedule | Theirs) -> tuple[object, ...]:
    """A named one is still known after its times were changed here."""
    timing = schedule.timezone, schedule.cron_expression, schedule.interval_seconds, schedule.run_at
    return (schedule.name,) if schedule.name else timing


def _map_credentials(item: Item, schedule: Theirs, credentials: Credentials) -> str | None:
    """Returns how to add one that is missing."""
    inputs = schedule.parameters or {}
    for parameter in objects(item.document["workflow_definition"].get("parameters")):
        old_id = inputs.get(key := parameter.get("key", ""))
        if parameter.get("workflow_parameter_type") == "credential_id" and old_id:
            inputs[key] = credentials.stored_id(str(old_id))
            if not inputs[key]:
                return credentials.how_to_add(str(old_id))
    return None


def _now() -> datetime:
    return datetime.now(UTC)
