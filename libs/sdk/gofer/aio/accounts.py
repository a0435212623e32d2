"""What an organization, or for the operator every one, has used and done."""

from collections.abc import AsyncIterator
from datetime import date

from gofer.aio.transport import AsyncResource, AsyncTransport
from gofer.models.organization import AuditEntry, UsageRow


class AsyncAccounts(AsyncResource):
    def __init__(self, transport: AsyncTransport, usage_path: str) -> None:
        super().__init__(transport)
        self._usage_path = usage_path

    async def usage(self, since: date | None = None, until: date | None = None) -> list[UsageRow]:
        """By day (UTC). This month, unless told otherwise."""
        rows = await self._transport.request("GET", self._usage_path, params=_days(since, until))
        return [UsageRow(**row) for row in rows]

    async def usage_csv(self, since: date | None = None, until: date | None = None) -> str:
        params = {"format": "csv", **_days(since, until)}
        async with self._transport.stream("GET", self._usage_path, params=params) as reply:
            return (await reply.aread()).decode()

    def audit(
        self, *, action: str = "", actor: str = "", target: str = ""
    ) -> AsyncIterator[AuditEntry]:
        """Newest first. Each filter matches a part of its field."""
        return self._transport.each(AuditEntry, "/audit", action=action, actor=actor, target=target)


def _days(since: date | None, until: date | None) -> dict[str, str]:
    return {name: str(day) for name, day in (("since", since), ("until", until)) if day}
