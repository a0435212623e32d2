"""Where a credential's password may be typed."""

from collections.abc import Sequence

from gofer_common.places import origin
from gofer_common.sites import same_site


def may_type(url: str, listed: Sequence[str], trusted_urls: Sequence[str]) -> bool:
    """On a `listed` origin or, if there are none, on the site of a URL that the caller wrote."""
    target = origin(url)
    if not target:
        return False
    if listed:
        return target in map(origin, listed)
    return any(same_site(target, home) for home in map(origin, trusted_urls) if home)
