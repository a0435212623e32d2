# Generated from gofer/aio/accounts.py by `make sdk`. Do not edit.
"""What an organization, or for the operator every one, has used and done."""

from collections.abc import Iterator
from datetime import date

from gofer.models.organization import AuditEntry, UsageRow
from gofer.sync.transport import Resource, Transport


class Accounts(Resource):
    def __init__(self, transport: Transport, usage_path: str) -> None:
        super().__init__(transport)
        self._usage_path = usage_path

    def usage(self, since: date | None = None, until: date | None = None) -> list[UsageRow]:
        """By day (UTC). This month, unless told otherwise."""
        rows = self._transport.request("GET", self._usage_path, params=_days(since, until))
        return [UsageRow(**row) for row in rows]

    def usage_csv(self, since: date | None = None, until: date | None = None) -> str:
        params = {"format": "csv", **_days(since, until)}
        with self._transport.stream("GET", self._usage_path, params=params) as reply:
            return (reply.read()).decode()

    def audit(self, *, action: str = "", actor: str = "", target: str = "") -> Iterator[AuditEntry]:
        """Newest first. Each filter matches a part of its field."""
        return self._transport.each(AuditEntry, "/audit", action=action, actor=actor, target=target)


def _days(since: date | None, until: date | None) -> dict[str, str]:
    return {name: str(day) for name, day in (("since", since), ("until", until)) if day}
