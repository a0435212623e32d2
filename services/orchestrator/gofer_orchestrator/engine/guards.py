"""What the model may not do, whatever a page has told it, and values that it may have made up."""

import re
from urllib.parse import urljoin, urlsplit

from gofer_common import places
from gofer_common.contracts.actions import Check, Fill, Goto, Select, SetDate, Type, Upload
from gofer_common.contracts.browser import Observation
from gofer_common.page_text import quotes
from gofer_common.sites import registrable_domain, same_site
from gofer_orchestrator.documents.grounding import Sources
from gofer_orchestrator.engine.job import Workbench
from gofer_orchestrator.engine.reply import Move
from gofer_orchestrator.routines.binding import spellings

_GIVES_FILES = re.compile(r"upload|attach|import|submit|send", re.I)
_SECRET = re.compile(r"\{\{[\w. ]+\}\}")
_MARKUP = re.compile(r'\[[a-z]?\d+\] | hint "[^"]*"')
_UNNAMED = "the task doesn't name it. To allow it, write its address in the goal."


class Guards:
    def __init__(self, bench: Workbench) -> None:
        job = self._job = bench.job
        self.seen: list[str] = []  # each different page, and what actions have read
        self.answers: list[str] = []  # what people have said, and values that were approved
        named = [*bench.ctx.run.trusted_urls, job.home or "", *places.urls_in(job.goal)]
        self._named = set(map(places.origin, named)) - {""}
        self._visited: set[str] = set()

    def see(self, page: Observation) -> None:
        self._visited.add(places.origin(page.url))
        if page.text not in self.seen:
            self.seen.append(page.text)

    def refusal(self, move: Move, page: Observation) -> str | None:
        action = move.action
        if isinstance(action, Goto) and not _SECRET.fullmatch(action.url):
            target = places.origin(url := urljoin(page.url, action.url))
            if target and not (self._is_known(target, self._visited) or self._is_own_idea(url)):
                return f"{target} was not opened: {_UNNAMED}"
        if isinstance(action, Upload):
            if not self._is_known(here := places.origin(page.url), set()):
                return f"No file was given to {here}: {_UNNAMED}"
            if set(action.files) - set(self._job.files) and not _GIVES_FILES.search(self._job.goal):
                return "No such file was given to the page: the task doesn't ask for an upload."
        return None

    def ungiven(self, moves: list[Move], page: Observation) -> dict[str, str]:
        """By element: what would be entered, and stands neither in the task nor on a page."""
        job = self._job
        sends = [move for move in moves if move.action.may_commit]
        if sends and all(move.repeatable for move in sends):
            return {}  # a search, or a sign-in
        declared = [value for move in moves for value in job.values_of(move.inputs).values()]
        given = [job.goal, job.url or "", *self.answers, *map(spellings, declared)]
        typed, chosen = {}, {}
        for move in moves:
            action, element = move.action, page.elements.get(move.action.ref or "", "")
            if isinstance(action, Fill | Type) and (text := _SECRET.sub("", action.text).strip()):
                typed[f"[{action.ref}] {element}"] = text
            elif isinstance(action, SetDate):
                typed[f"[{action.ref}] {element}"] = action.date
            elif sends and isinstance(action, Select):
                options = [action.option] if isinstance(action.option, str) else action.option
                chosen[element] = _SECRET.sub("", " ".join(options))
            elif sends and isinstance(action, Check) and element.startswith("radio "):
                chosen[element] = element.removeprefix("radio ").strip('"')
        in_task = Sources(given)
        # A choice is always on the page, so only the task can vouch for it.
        doubtful = {name: chosen[name] for name in in_task.invented(chosen)}
        for name in in_task.invented(typed):
            if not any(
                quotes.occurrences(typed[name], _MARKUP.sub(" ", text)) for text in self.seen
            ):
                doubtful[name] = typed[name]
        return doubtful

    def _is_known(self, target: str, others: set[str]) -> bool:
        domain = registrable_domain(target)
        in_goal = domain and re.search(rf"(?<![\w-]){re.escape(domain)}\b", self._job.goal, re.I)
        return bool(in_goal) or any(
            same_site(target, home) for home in self._named | others if home
        )

    def _is_own_idea(self, url: str) -> bool:
        """A site that the model knows by itself: no page has named it, or can learn anything."""
        address = urlsplit(url)
        if not any(self._visited):
            return True
        name = registrable_domain(url).partition(".")[0]
        asked_for = not self._job.home or bool(name and quotes.occurrences(name, self._job.goal))
        unprompted = not any(address.netloc.lower() in text.lower() for text in self.seen)
        return asked_for and unprompted and not (address.path.strip("/") or address.query)
