"""A run's pictures: a screenshot for each action and a video, both from the screencast."""

import asyncio
import time
from typing import IO, Any

from gofer_browser.chores import Chores
from gofer_browser.screen import FRAME_S, Screen
from gofer_browser.video import Video
from gofer_common.ids import new_id
from gofer_common.platform import Platform
from gofer_common.store import ArtifactKind
from gofer_common.tables import Artifact

_MOST_FRAMES_WAITING = 3


class Camera:
    def __init__(
        self, platform: Platform, org_id: str, run_id: str, screen: Screen, films: bool = True
    ) -> None:
        self._platform = platform
        self._org_id = org_id
        self.run_id = run_id  # of the block that is acting
        self._owner_run_id = run_id
        self._video, self._films = Video(), films
        if films:
            self._video.warm_up()
        self._screen = screen
        self._latest: bytes | None = None
        self._unpictured: list[str] = []  # actions that wait for the next frame
        self._timer: asyncio.TimerHandle | None = None
        self._recording = True
        self._closing_shot: asyncio.Task[bytes | None] | None = None
        self._encoding = 0
        self._recorded_at = 0.0
        self._saves = Chores("A picture was not stored")
        screen.recorder = self._on_frame

    def begin_with_the_page(self) -> None:
        """A page that is open already sends no frame until it changes."""
        if self._films:
            self._saves.spawn(self._catch_up())

    def after_action(self, action_id: str) -> None:
        """The action's picture is the next frame; quick actions may share one."""
        self._unpictured.append(action_id)
        self._closing_shot = None
        if self._timer is None:
            self._timer = asyncio.get_running_loop().call_later(
                2 * FRAME_S, lambda: self._saves.spawn(self._catch_up())
            )

    async def take_tall(self, action_id: str, screens: int) -> bool:
        """In place of `after_action`, if it can be taken."""
        if jpeg := await self._screen.capture_tall(screens):
            self._closing_shot = None
            self._saves.spawn(self._store_screenshots(jpeg, [action_id], final=False))
        return bool(jpeg)

    def expect_the_end(self) -> None:
        """Take the last picture now, while the run is wound up. A further action voids it."""
        self._closing_shot = asyncio.create_task(self._screen.capture())

    async def picture_for_model(self) -> str | None:
        jpeg = await self._screen.capture()
        return (await self._store("screenshot_llm", "page.jpg", jpeg)).id if jpeg else None

    async def finish(self) -> None:
        """Store the last picture and the video. A dead browser leaves what it had sent."""
        self._recording, self.run_id = False, self._owner_run_id
        self._screen.recorder = None
        final = await (self._closing_shot or self._screen.capture()) or self._latest
        if final:
            self._use(final, final=True)
            await self._film(final, time.monotonic())
        if file := await self._video.finish():
            await self._store("recording", "recording.webm", file)
        await self._saves.finish()
        self._video.discard()

    def _on_frame(self, jpeg: bytes) -> None:
        self._use(jpeg)
        # While someone watches, frames come far faster than the video needs.
        hurried = self._screen.viewers and time.monotonic() - self._recorded_at < FRAME_S / 2
        if not hurried and self._encoding < _MOST_FRAMES_WAITING:
            self._recorded_at, self._encoding = time.monotonic(), self._encoding + 1
            self._saves.spawn(self._record(jpeg))

    async def _record(self, jpeg: bytes) -> None:
        try:
            if self._recording:
                await self._film(jpeg, self._recorded_at)
        finally:
            self._encoding -= 1

    async def _catch_up(self) -> None:
        """No frame followed the action: nothing changed, or the change fell between frames."""
        if (
            self._recording
            and (jpeg := await self._screen.capture() or self._latest)
            and self._recording
        ):
            self._use(jpeg)
            await self._film(jpeg, time.monotonic())

    async def _film(self, jpeg: bytes, at: float) -> None:
        if self._films:
            await self._video.add(jpeg, at)

    def _use(self, jpeg: bytes, final: bool = False) -> None:
        self._latest = jpeg
        actions, self._unpictured = self._unpictured, []
        if self._timer:
            self._timer.cancel()
            self._timer = None
        if actions or final:
            self._saves.spawn(self._store_screenshots(jpeg, actions, final))

    async def _store_screenshots(self, jpeg: bytes, actions: list[str], final: bool) -> None:
        stored = await self._platform.store.put(
            self._org_id, self.run_id, "screenshot_final", "screenshot.jpg", jpeg
        )
        shared: dict[str, Any] = {**stored.model_dump(), "kind": "screenshot_action"}
        rows = [
            Artifact.model_validate(shared | {"id": new_id("a"), "action_id": each})
            for each in actions
        ]
        if not final:
            rows[0].id = stored.id  # the row that the object is counted for
        await self._platform.db.add(*rows, *([stored] if final else []))

    async def _store(self, kind: ArtifactKind, name: str, content: bytes | IO[bytes]) -> Artifact:
        artifact = await self._platform.store.put(self._org_id, self.run_id, kind, name, content)
        await self._platform.db.add(artifact)
        return artifact
