"""Each organization's rate of requests, as this process sees it."""

from time import monotonic

from cachetools import TTLCache

from gofer_common import quotas

_MINUTE_S = 60
# When each organization's allowance is whole again.
_whole_at: TTLCache[str, float] = TTLCache(100_000, _MINUTE_S)


def count(org_id: str, per_minute: int) -> None:
    """A minute's requests may come at once. Raises QuotaError past that."""
    present = monotonic()
    whole_at = max(_whole_at.get(org_id, present), present) + _MINUTE_S / per_minute
    if (early_s := round(whole_at - present - _MINUTE_S, 6)) > 0:
        raise quotas.refusal("requests_per_minute", per_minute, "Slow down", early_s)
    _whole_at[org_id] = whole_at
