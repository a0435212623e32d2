"""Where a credential's password may be typed."""

from collections.abc import Sequence
from functools import cache
from urllib.parse import urlsplit

from tldextract import TLDExtract

from gofer_common.places import origin


def may_type(url: str, listed: Sequence[str], trusted_urls: Sequence[str]) -> bool:
    """On a `listed` origin or, if there are none, on the site of a URL that the caller wrote."""
    target = origin(url)
    if not target:
        return False
    if listed:
        return target in map(origin, listed)
    return any(_same_site(target, home) for home in map(origin, trusted_urls) if home)


def _same_site(target: str, home: str) -> bool:
    if target == home:
        return True
    if home.startswith("https:") and not target.startswith("https:"):
        return False
    site = _registrable_domain(home)
    return bool(site) and site == _registrable_domain(target)


def _registrable_domain(url: str) -> str:
    """Empty for an IP address, a single label, or a suffix that isn't on the public list."""
    return _suffixes()(urlsplit(url).hostname or "").top_domain_under_public_suffix


@cache
def _suffixes() -> TLDExtract:
    # With private suffixes, a.github.io and b.github.io are different sites.
    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
