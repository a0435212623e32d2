"""Whether two origins belong to one site."""

from functools import cache
from urllib.parse import urlsplit

from tldextract import TLDExtract


def same_site(target: str, home: str) -> bool:
    if target == home:
        return True
    if home.startswith("https:") and not target.startswith("https:"):
        return False
    site = registrable_domain(home)
    return bool(site) and site == registrable_domain(target)


def registrable_domain(url: str) -> str:
    """Empty for an IP address, a single label, or a suffix that isn't on the public list."""
    return _suffixes()(urlsplit(url).hostname or "").top_domain_under_public_suffix


@cache
def _suffixes() -> TLDExtract:
    # With private suffixes, a.github.io and b.github.io are different sites.
    return TLDExtract(cache_dir=None, suffix_list_urls=(), include_psl_private_domains=True)
