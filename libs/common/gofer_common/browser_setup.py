"""Checking a run's or an agent's browser options, and sealing the secrets among them."""

from urllib.parse import urlsplit

from gofer_common import sealed
from gofer_common.contracts.browser_options import BrowserOptions, cdp_origin
from gofer_common.db import owned
from gofer_common.egress import upstream
from gofer_common.errors import InvalidError
from gofer_common.platform import Platform
from gofer_common.tables import BrowserProfile

_NOT_WITH_AN_ADDRESS = (
    *("browser_profile_id", "extra_http_headers"),
    *("persist_browser_session", "reuse_browser_session"),
)


async def check(platform: Platform, org_id: str, options: BrowserOptions) -> None:
    if options.browser_address:
        proxied = upstream.name_of(options.proxy_location) not in (upstream.DEFAULT, "NONE")
        clashes = [name for name in _NOT_WITH_AN_ADDRESS if getattr(options, name, None)]
        if clashes := clashes + ["proxy_location"] * proxied:
            raise InvalidError(
                f"{' and '.join(clashes)} can't be used with browser_address: "
                "that browser has its own cookies and network."
            )
        return
    if options.cdp_connect_headers:
        raise InvalidError("cdp_connect_headers needs a browser_address.")
    named = options.browser_profile_id
    profile = owned(BrowserProfile, org_id).where(BrowserProfile.id == named)
    if named and not await platform.db.first(profile):
        raise InvalidError(f"browser_profile_id: this organization has no profile {named}.")
    if options.proxy_location:
        await upstream.find(platform, options.proxy_location)


async def seal(platform: Platform, org_id: str, options: BrowserOptions) -> list[str]:
    """Puts placeholders in `options`, and returns the credentials that they name."""
    made: list[str] = []

    async def hide(name: str, value: str, origins: list[str]) -> str:
        if not value or sealed.PLACEHOLDER.fullmatch(value):
            return value
        made.append(await sealed.seal(platform, org_id, name, value, origins))
        return sealed.placeholder(made[-1])

    for name, value in options.extra_http_headers.items():
        options.extra_http_headers[name] = await hide(f"header {name}", value, [])
    if options.browser_address:
        home = [cdp_origin(options.browser_address)]
        for name, value in options.cdp_connect_headers.items():
            options.cdp_connect_headers[name] = await hide(f"header {name}", value, home)
        server, rest = split_address(options.browser_address)  # the rest often holds a token
        options.browser_address = f"{server}/{await hide('browser_address', rest, home)}"
    return made


def placeholders(options: BrowserOptions) -> list[str]:
    """The credentials that sealed options name."""
    texts = [*options.extra_http_headers.values(), *options.cdp_connect_headers.values()]
    texts.append(split_address(options.browser_address or "")[1])
    return [found[1] for text in texts if (found := sealed.PLACEHOLDER.fullmatch(text))]


def split_address(address: str) -> tuple[str, str]:
    url = urlsplit(address)
    rest = url.path.removeprefix("/") + (f"?{url.query}" if url.query else "")
    return f"{url.scheme}://{url.netloc}", rest
