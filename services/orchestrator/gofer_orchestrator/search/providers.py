"""The two providers. Each adds what it finds to an outcome, which outlives a later failure."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlsplit

import httpx

from gofer_common import config
from gofer_common.errors import GoferError, InvalidError, RefusedError, UnreachableError
from gofer_common.masking import Masks
from gofer_common.places import origin
from gofer_common.platform import Platform
from gofer_orchestrator.http_calls import services
from gofer_orchestrator.search import sites

Json = dict[str, Any]

REQUEST_S = 90  # with its further tries
_PAGE = 10  # Google gives no more at once
_MOST_PAGES = 15
_REPEATS = 2
_SNIPPET_CHARACTERS = 1000


class SearchTimeoutError(GoferError):
    category = "search_timeout"


_FAILURES = (
    services.ServiceError,
    SearchTimeoutError,
    UnreachableError,
    InvalidError,
    RefusedError,
)


@dataclass
class Found:
    most: int
    provider: str
    results: list[Json] = field(default_factory=list)
    pages: list[Json] = field(default_factory=list)

    def add(self, link: str, title: Any, snippet: Any = "", shown: Any = None) -> None:
        if len(self.results) < self.most and all(link != each["link"] for each in self.results):
            self.results.append(
                {
                    "title": str(title or ""),
                    "link": link,
                    "snippet": str(snippet or ""),
                    "display_link": str(shown or urlsplit(link).hostname),
                    "position": len(self.results) + 1,
                }
            )


@dataclass(frozen=True)
class Provider:
    name: str
    key_setting: str
    url_setting: str
    url: str


SERPAPI = Provider("SerpAPI", "SERPAPI_API_KEY", "GOFER_SERPAPI_URL", "https://serpapi.com")
EXA = Provider("Exa", "EXA_API_KEY", "GOFER_EXA_URL", "https://api.exa.ai")


@dataclass
class _Session:
    name: str
    client: httpx.AsyncClient
    url: str
    key: str = field(repr=False)
    masks: Masks

    async def ask(self, method: str, path: str, **options: Any) -> Json:
        async def once() -> Json:
            response = await services.call(self.client, method, self.url + path, **options)
            answer = await services.json_object(response)
            page: Json = await asyncio.to_thread(self.masks.scrub_json, answer)
            if response.is_success and page:
                return page
            said = str(page.get("error") or "no usable answer")[:300].rstrip(".")
            raise services.refusal(
                response, f"{self.name} answered {response.status_code}: {said}."
            )

        try:
            async with asyncio.timeout(REQUEST_S):
                return await services.patiently(once, tries=3)
        except TimeoutError:
            raise SearchTimeoutError(f"{self.name} did not answer in {REQUEST_S} s.") from None


@asynccontextmanager
async def _session(platform: Platform, provider: Provider) -> AsyncIterator[_Session]:
    if not (row := (await config.current(platform.db)).get(provider.key_setting)):
        raise InvalidError(
            f"{provider.name} has no key. The operator sets one with "
            f"`gofer config set {provider.key_setting}`."
        )
    key, masks = await config.secret(platform, row), Masks()
    masks.hide(key, "(removed)")
    url = await services.base_url(platform, provider.url_setting) or provider.url
    try:
        async with services.client_for(platform, f"The request to {provider.name}") as client:
            yield _Session(provider.name, client, url, key, masks)
    except GoferError as error:
        raise type(error)(masks.scrub(str(error))) from None


def _linked(entries: Any, link: str) -> list[Json]:
    """The entries that have a web address."""
    if not isinstance(entries, list):
        raise services.ServiceError("The provider's answer has no list of results.")
    return [each for each in entries if isinstance(each, dict) and origin(str(each.get(link)))]


async def google(platform: Platform, query: str, found: Found) -> None:
    site, start, repeats, fresh = sites.for_google(query), 0, 0, False
    async with _session(platform, SERPAPI) as session:
        while len(found.results) < found.most and start < _MOST_PAGES * _PAGE:
            asked = {"engine": "google", "q": query, "start": start, "api_key": session.key}
            # Without no_cache, a repeat would get the same answer.
            params = asked | ({"no_cache": "true"} if fresh else {})
            page = await session.ask("GET", "/search.json", params=params)
            found.pages.append(page)
            # A search that finds nothing has an `error` too, but is a success.
            if _member(page, "search_metadata", "status") != "Success":
                said = str(page.get("error") or "it did not finish")[:300].rstrip(".")
                raise services.ServiceError(f"SerpAPI's search failed: {said}.")
            entries = _linked(page.get("organic_results", []), "link")
            inside = [each for each in entries if not site or site.holds(each["link"])]
            fresh = bool(entries and not inside and repeats < _REPEATS)
            if fresh:
                repeats += 1
                continue
            for each in inside:
                about = map(each.get, ("title", "snippet", "displayed_link"))
                found.add(each["link"], *about)
            if not (inside and _member(page, "serpapi_pagination", "next")):
                return
            start += _PAGE


def _member(page: Json, part: str, name: str) -> Any:
    return page[part].get(name) if isinstance(page.get(part), dict) else None


async def exa(platform: Platform, query: str, found: Found) -> None:
    words, site = sites.for_exa(query)
    asked = {"query": words, "numResults": found.most, "type": "auto"}
    asked |= {"includeDomains": [site.domain]} if site else {}
    async with _session(platform, EXA) as session:
        headers = {"x-api-key": session.key}
        page = await session.ask("POST", "/search", headers=headers, json=asked)
        found.pages.append(page)
        for each in _linked(page.get("results"), "url"):
            if not site or site.holds(each["url"]):
                found.add(each["url"], each.get("title"))
        if not found.results:
            return
        wanted = {
            "urls": [result["link"] for result in found.results],
            "highlights": {"query": words, "maxCharacters": _SNIPPET_CHARACTERS},
            "maxAgeHours": -1,  # only from Exa's cache: no page is fetched
        }
        with suppress(*_FAILURES, httpx.HTTPError):  # the results stand without their snippets
            page = await session.ask("POST", "/contents", headers=headers, json=wanted)
            found.pages.append(page)
            _add_snippets(found.results, _linked(page.get("results"), "url"))


def _add_snippets(results: list[Json], contents: list[Json]) -> None:
    for result in results:
        for each in contents:
            lines = each.get("highlights")
            if result["link"] in (each["url"], each.get("id")) and isinstance(lines, list):
                result["snippet"] = " ".join(map(str, lines))


async def search(platform: Platform, query: str, found: Found, may_fall_back: bool) -> None:
    """Raises only if it failed before it had any result."""
    try:
        await (exa if found.provider == "exa" else google)(platform, query, found)
    except _FAILURES as error:
        if found.results:
            return
        if not (may_fall_back and EXA.key_setting in await config.current(platform.db)):
            raise
        found.provider = "exa"
        try:
            await exa(platform, query, found)
        except _FAILURES as second:
            raise type(second)(f"{error} Exa was tried next. {second}") from None
