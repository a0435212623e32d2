"""A Playwright page that also takes steps in plain language."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager, suppress
from typing import TYPE_CHECKING, Any, Self, Unpack, cast

from playwright import async_api
from pydantic import BaseModel, TypeAdapter
from pydantic_core import to_json

from gofer.errors import RunError
from gofer.models.options import ActionOptions
from gofer.models.runs import Run, T
from gofer.wire import is_type, json_schema

if TYPE_CHECKING:
    from gofer.aio.client import AsyncGofer

Values = Mapping[str, Any] | BaseModel | None


class AsyncPage(async_api.Page):
    """`page` is a tab of the session, from a Playwright that is attached to its browser_address.

    A step that fails raises ActionError.
    """

    def __init__(self, gofer: "AsyncGofer", page: async_api.Page, session_id: str) -> None:
        super().__init__(page._impl_obj)
        self.session_id = session_id
        self.agent = AsyncPageAgent(gofer, self)
        self._gofer = gofer
        self._devtools: async_api.CDPSession | None = None

    def sibling(self, page: async_api.Page) -> Self:
        """Another tab of this session, such as a popup, with these same methods."""
        return type(self)(self._gofer, page, self.session_id)

    async def act(self, prompt: str, data: Values = None, **options: Unpack[ActionOptions]) -> None:
        """Do one step. Put what differs between calls in `data`, so that it replays."""
        await self._do({"type": "ai_act", "intention": prompt, "data": data}, options)

    async def extract(
        self,
        prompt: str,
        schema: type[T] | dict[str, Any] | list[Any] | str | None = None,
        data: Values = None,
        **options: Unpack[ActionOptions],
    ) -> T:
        """`schema` is as for `run_task`: a type such as a Pydantic model, or JSON."""
        action = {"type": "extract", "prompt": prompt, "extract_schema": json_schema(schema)}
        found = await self._do(action | {"data": data}, options)
        if is_type(schema):
            found = TypeAdapter(cast(Any, schema)).validate_json(to_json(found))
        return cast(T, found)

    async def validate(self, prompt: str, **options: Unpack[ActionOptions]) -> bool:
        """Whether the page shows that this holds."""
        return await self._do({"type": "validate", "prompt": prompt}, options) is True

    async def locate(self, prompt: str, **options: Unpack[ActionOptions]) -> async_api.Locator:
        """The one control that is meant, for as long as the page keeps its layout."""
        xpath = await self._do({"type": "locate_element", "prompt": prompt}, options)
        return self.locator(f"xpath={xpath}")

    async def _do(self, action: dict[str, Any], options: ActionOptions) -> Any:
        async with self._lent() as tab:
            return await self._gofer.pages.run_action(
                self.session_id, action, url=tab["url"], target_id=tab["target_id"], **options
            )

    @asynccontextmanager
    async def _lent(self) -> AsyncIterator[dict[str, str]]:
        """The tab's address and id, while Gofer works in it."""

        def leave_to_gofer(_: async_api.Dialog) -> None:
            """With no listener, Playwright would dismiss it at once."""

        self.context.on("dialog", leave_to_gofer)
        try:
            yield await self._tab()
        finally:
            self.context.remove_listener("dialog", leave_to_gofer)
            with suppress(async_api.Error):  # the step may have closed it
                await self._tab()  # Playwright hears of what has happened only during a call

    async def _tab(self) -> dict[str, str]:
        self._devtools = self._devtools or await self.context.new_cdp_session(self)
        found = await self._devtools.send("Target.getTargetInfo")
        return {"url": self.url, "target_id": found["targetInfo"]["targetId"]}


class AsyncPageAgent:
    def __init__(self, gofer: "AsyncGofer", page: AsyncPage) -> None:
        self._gofer, self._page = gofer, page

    async def run_task(
        self,
        prompt: str,
        *,
        schema: type[T] | dict[str, Any] | list[Any] | str | None = None,
        credential_ids: Sequence[str] = (),
        files: Sequence[str] = (),
        max_steps: int | None = None,
        **options: Unpack[ActionOptions],
    ) -> Run[T]:
        """A whole task, from the page as it stands. Raises RunError unless it completes."""
        async with self._page._lent() as tab:
            run = await self._gofer.run_task(
                prompt,
                schema=schema,
                credential_ids=credential_ids,
                files=files,
                max_steps=max_steps,
                tab=tab,
                browser_session_id=self._page.session_id,
                wait=True,
                **options,
            )
        if run.status != "completed":
            raise RunError(run)
        return run
