"""Encodes a session's frames as WebM while they arrive, on a thread of its own."""

import asyncio
import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from typing import IO

import av

from gofer_browser.chromium import HEIGHT, WIDTH

_MILLISECOND = Fraction(1, 1000)
_LAST_FRAME_MS = 1000
_OPTIONS = {"deadline": "realtime", "cpu-used": "16", "lag-in-frames": "0", "qmax": "30"}


def _give_way() -> None:
    """The page comes first. Only Linux has a priority for each thread."""
    if sys.platform == "linux":
        os.nice(10)


class Video:
    def __init__(self) -> None:
        self.file: IO[bytes] = tempfile.TemporaryFile()  # noqa: SIM115 - closed by `discard`
        self._thread = ThreadPoolExecutor(1, "video", _give_way)
        self._container = av.open(self.file, "w", format="webm")
        self._stream = self._container.add_stream("libvpx", options=_OPTIONS)
        self._stream.width, self._stream.height = WIDTH, HEIGHT
        self._stream.time_base = self._stream.codec_context.time_base = _MILLISECOND
        self._stream.bit_rate = 1_000_000
        self._stream.codec_context.thread_count = 1
        self._decoder = av.CodecContext.create("mjpeg", "r")
        self._started: float | None = None
        self._last_ms = -1

    def warm_up(self) -> None:
        """Opening the encoder takes as long as a frame, and the page isn't loading yet."""
        self._thread.submit(self._stream.codec_context.open)

    async def add(self, jpeg: bytes, at: float) -> None:
        await asyncio.wrap_future(self._thread.submit(self._encode, jpeg, at))

    async def finish(self) -> IO[bytes] | None:
        """The finished file, or None if no frame came."""
        await asyncio.wrap_future(self._thread.submit(self._flush))
        return self.file if self._started is not None else None

    def discard(self) -> None:
        self._thread.submit(self._release)
        self._thread.shutdown(wait=False)

    def _release(self) -> None:
        self._container.close()
        self.file.close()
        # The codecs hold tens of megabytes, and the session around them waits for a collection.
        del self._container, self._stream, self._decoder

    def _encode(self, jpeg: bytes, at: float) -> None:
        self._started = self._started or at
        for picture in self._decoder.decode(av.Packet(jpeg)):
            frame = picture.reformat(WIDTH, HEIGHT, "yuv420p", interpolation="FAST_BILINEAR")
            frame.pict_type = av.video.frame.PictureType.NONE  # or each would be a key frame
            self._last_ms = max(self._last_ms + 1, round((at - self._started) * 1000))
            frame.pts, frame.time_base = self._last_ms, _MILLISECOND
            for packet in self._stream.encode(frame):
                packet.duration = _LAST_FRAME_MS  # players use it only for the last one
                self._container.mux(packet)

    def _flush(self) -> None:
        if self._started is not None:
            self._container.mux(self._stream.encode(None))
        self._container.close()
