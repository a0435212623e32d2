"""One step of a turn: a reply of the model and its tool, or a look at the test that is running."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field, model_validator
from sqlmodel import col, update
from temporalio.client import Client

from gofer_common import agent_runs, browser_sessions, queueing, sealed
from gofer_common.contracts.agent import Agent, CheckAgent, CheckedAgent, Trial
from gofer_common.contracts.copilot import Kind, TestWith, TurnRef
from gofer_common.db import owned
from gofer_common.errors import GoferError, InvalidError, UnavailableError
from gofer_common.ids import new_id
from gofer_common.places import origin, urls_in
from gofer_common.platform import Platform
from gofer_common.sites import same_site
from gofer_common.tables import BrowserSession, Conversation, Credential, Remark, Run
from gofer_orchestrator.blocks import BLOCKS
from gofer_orchestrator.copilot import drafts, prompt, testing
from gofer_orchestrator.copilot.testing import Test
from gofer_orchestrator.definitions import reference
from gofer_orchestrator.definitions.service import check
from gofer_orchestrator.model import FaultyReplyError, Model

_MAX_REMARKS_A_TURN = 80
_LOOK_AGAIN_S = 0.4
_MAX_CREDENTIALS = 200


class Reply(BaseModel):
    say: str = Field(default="", max_length=10_000)
    fields: list[str] | None = None
    look: str | None = None
    edit: drafts.Edit | None = None
    test: Test | None = None

    @model_validator(mode="after")
    def _does_one_thing(self) -> "Reply":
        tools = [each for each in (self.fields, self.look, self.edit, self.test) if each]
        if len(tools) > 1 or not (tools or self.say):
            raise ValueError('give "say", and at most one tool')
        return self


async def take(platform: Platform, client: Client, ref: TurnRef) -> float | None:
    """The seconds until the next step, or None once the turn is over."""
    row = await platform.db.get(Conversation, ref.org_id, ref.conversation_id, "conversation")
    query = owned(Remark, row.org_id).where(Remark.conversation_id == row.id)
    remarks = await platform.db.all(query.order_by(col(Remark.id)))
    own = [each for each in remarks if each.turn == ref.turn]
    if row.turn != ref.turn or row.status != "working":
        if own[-1].kind == "test":
            tested = col(Run.id) == own[-1].details["run_id"]
            await queueing.cancel(platform.db, client, row.org_id, tested)
        return None
    step = _Step(platform, client, row, remarks)
    try:
        if own[-1].kind == "test":
            if not await step.hear_of_test(own[-1].details["run_id"]):
                return _LOOK_AGAIN_S
        elif len(own) >= _MAX_REMARKS_A_TURN:
            raise InvalidError("That took many steps without an end. Say how to go on.")
        else:
            await (step.run_approved() if own[-1].kind == "approved" else step.think())
    except UnavailableError:
        raise
    except GoferError as error:
        step.add("error", str(error))
        row.status = "idle"
    await step.store()
    return 0


class _Step:
    def __init__(
        self, platform: Platform, client: Client, row: Conversation, remarks: Sequence[Remark]
    ) -> None:
        self._platform, self._client, self._row, self._remarks = platform, client, row, remarks
        self._with = TestWith.model_validate(row.test_with)
        self._draft = drafts.written(Agent.model_validate(row.draft)) if row.draft else None
        self._new: list[Remark] = []
        self._run: Run | None = None

    def add(self, kind: Kind, text: str, **details: Any) -> None:
        row = self._row
        self._new.append(
            Remark(
                id=new_id("rmk"),
                org_id=row.org_id,
                conversation_id=row.id,
                turn=row.turn,
                kind=kind,
                text=text,
                details=details,
            )
        )

    async def store(self) -> None:
        """All or nothing, so that a step which is taken again starts no second run."""
        row = self._row
        current = update(Conversation).where(
            col(Conversation.id) == row.id, col(Conversation.turn) == row.turn
        )
        async with self._platform.db.transaction() as session:
            if not (
                await session.exec(current.values(status=row.status, draft=row.draft))
            ).rowcount:
                return
            session.add_all([*self._new, *filter(None, [self._run])])
        if self._run:
            await queueing.advance(self._platform.db, self._client, row.org_id)

    async def think(self) -> None:
        org_id = self._row.org_id
        logins = await self._platform.db.all(
            sealed.listed(org_id).order_by(col(Credential.id).desc()).limit(_MAX_CREDENTIALS)
        )
        asked = prompt.parts(self._remarks, self._draft, logins, self._with.parameters)
        reply = await Model(self._platform, org_id, None, None).ask(
            "copilot", asked, Reply.model_validate
        )
        if reply.say:
            self.add("assistant", reply.say)
        try:
            if reply.fields:
                known = (
                    reference.section(name) if name in BLOCKS else f"There is no {name}."
                    for name in reply.fields[:8]
                )
                self.add("note", "\n".join([reference.shared_fields(), *known, *reference.parts()]))
            elif reply.edit:
                await self._edit(reply.edit)
            elif reply.look:
                await self._look(reply.look)
            elif reply.test:
                await self._test(reply.test)
            else:
                self._row.status = "idle"
        except (InvalidError, FaultyReplyError) as error:
            sent = reply.model_dump_json(exclude_unset=True, exclude={"say"})
            self.add(
                "note",
                f"Not done: {error}\nYou had sent: {sent}",
            )

    async def run_approved(self) -> None:
        asked = next(each for each in reversed(self._remarks) if each.kind == "approval")
        try:
            await self._start(
                await self._checked(self._draft), Test(**asked.details["test"]), "Test"
            )
        except InvalidError as error:
            self.add("note", f"Not done: {error}")

    async def hear_of_test(self, run_id: str) -> bool:
        run = await self._platform.db.get(Run, self._row.org_id, run_id, "run")
        if run.finished_at:
            text = run.failure_reason or "It completed."
            self.add("result", text, run_id=run.id, seen=await testing.report(self._platform, run))
        return bool(run.finished_at)

    async def _edit(self, edit: drafts.Edit) -> None:
        checked = await self._checked(edit.applied_to(self._draft))
        assert checked.agent
        self._row.draft, after = (
            checked.agent.model_dump(mode="json"),
            drafts.written(checked.agent),
        )
        changed = (
            ", ".join([*(str(each.get("label")) for each in edit.blocks), *edit.remove])
            or "the settings"
        )
        warned = "".join(f" Warning: {each.place}: {each.message}" for each in checked.warnings)
        self.add(
            "edit",
            f"Changed {changed}.{warned}",
            before=self._draft,
            after=after,
            diff=drafts.diff(self._draft, after),
        )

    async def _look(self, url: str) -> None:
        if not origin(url) or "{" in url:
            raise InvalidError("look takes an http:// or https:// address.")
        if not any(same_site(origin(url), each) for each in await self._named_origins()):
            raise InvalidError(f"Ask the user for {origin(url)} first: they haven't named it.")
        block = {"block_type": "goto_url", "label": "look", "url": url}
        page = await self._checked({"title": url[:200], "workflow_definition": {"blocks": [block]}})
        await self._start(page, Test(), f"Look at {url}")

    async def _test(self, test: Test) -> None:
        checked = await self._checked(self._draft)
        assert checked.agent
        named = await self._named_origins()
        urls = [*checked.written_urls, *urls_in(str(test.inputs))]
        foreign = {
            origin(url) for url in urls if not any(same_site(origin(url), each) for each in named)
        }
        risks = [
            f"could submit something, in {', '.join(labels)}"
            for labels in [testing.senders(checked.agent, test)]
            if labels
        ]
        risks += [f"may open {', '.join(sorted(foreign))}"] * bool(foreign)
        if not risks:
            return await self._start(checked, test, "Test")
        await self._prepare(checked, test)  # so that nobody is asked about a test that can't start
        inputs = f" Its inputs: {test.inputs}." if test.inputs else ""
        self.add(
            "approval",
            f"This test runs for real, and {' and '.join(risks)}.{inputs} Run it?",
            test=test.model_dump(),
        )
        self._row.status = "needs_approval"
        return None

    async def _named_origins(self) -> set[str]:
        """By the user, and not by a page that the model has read."""
        texts = [each.text for each in self._remarks if each.kind == "user"]
        first_edit = next((each for each in self._remarks if each.kind == "edit"), None)
        texts.append(str(first_edit.details["before"] if first_edit else self._draft))
        hosts = [
            f"https://{word.strip('.,;:!?()')}"
            for text in texts
            for word in text.split()
            if "." in word and "://" not in word
        ]
        listed = [
            each
            for row in await self._platform.db.all(sealed.listed(self._row.org_id))
            for each in row.origins
        ]
        return set(
            map(origin, [*urls_in(" ".join([*texts, str(self._with.parameters)])), *hosts, *listed])
        ) - {""}

    async def _checked(self, draft: drafts.Draft | None) -> CheckedAgent:
        if draft is None:
            raise InvalidError("The draft is empty.")
        checked = await check(
            self._platform, CheckAgent(org_id=self._row.org_id, document=draft, seal=True)
        )
        if checked.faults:
            raise InvalidError(
                " ".join(
                    f"{f.place}: {f.message} {f.suggestion or ''}" for f in checked.faults[:10]
                )
            )
        return checked

    async def _prepare(self, checked: CheckedAgent, test: Test) -> Run:
        assert checked.agent
        earlier = [each.details["run_id"] for each in self._remarks if each.kind == "result"]
        keys = {each.key for each in checked.agent.workflow_definition.parameters}
        given = {
            key: value for key, value in self._with.parameters.items() if key in keys
        } | test.inputs
        trial = Trial(first=test.first, last=test.last, outputs_of=earlier[-50:])
        return await agent_runs.prepare_trial(
            self._platform, self._row.org_id, checked, given, trial
        )

    async def _start(self, checked: CheckedAgent, test: Test, what: str) -> None:
        run = await self._prepare(checked, test)
        run.api_key_id = self._with.api_key_id
        wanted = browser_sessions.living(run.org_id).where(
            BrowserSession.id == self._with.browser_session_id
        )
        if session := await self._platform.db.first(
            wanted.where(col(BrowserSession.expires_at).is_not(None))
        ):
            run.spec["browser_session_id"] = run.browser_session_id = session.id
            run.browser_key = session.reuse_key or session.id
        self._run = run
        span = "".join(
            f" {word} {label}" for word, label in (("from", test.first), ("to", test.last)) if label
        )
        self.add("test", f"{what}{span}", run_id=run.id)
