"""A large download and its upload to S3: the time, and the peak memory of the services' process."""

from __future__ import annotations

import json
import os
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from minio import Minio

from gofer_cli.stack import cache

from . import isolation, meter, options, report
from .agents import Agents
from .drivers.gofer import Driver, running
from .loopback import Response, free_port, serve
from .report import Record

_MEGABYTE = os.urandom(10**6)
_SIZES_MB = (100, 1000)
_KEY_ID, _KEY, _BUCKET = "bench", "bench-secret", "bench"


class _Files(BaseHTTPRequestHandler):
    """`/100` is a page with a link to `/100.bin`, which has that many megabytes."""

    def do_GET(self) -> None:
        name = self.path.removeprefix("/")
        if name.endswith(".bin"):
            kind, parts = "application/octet-stream", [_MEGABYTE] * int(name.removesuffix(".bin"))
        else:
            kind, parts = "text/html", [f'<a href="/{name}.bin">File</a>'.encode()]
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(sum(map(len, parts))))
        self.end_headers()
        self.wfile.writelines(parts)

    def log_message(self, format: str, *args: object) -> None:
        pass


def _model(_method: str, _path: str, body: bytes) -> Response:
    ref = body.decode().rpartition('] link \\"File')[0].rpartition("[")[2]
    plan = {"actions": [{"do": "click", "ref": ref, "from": "task"}]}
    choice = {"message": {"role": "assistant", "content": json.dumps(plan)}, "index": 0}
    reply = {"choices": [choice | {"finish_reason": "stop"}], "model": "bench"}
    return Response(json.dumps(reply), content_type="application/json")


class Transfers:
    def __init__(self, driver: Driver, scratch: Path) -> None:
        self.agents = Agents(driver)
        running = self.agents.home.running()
        assert running
        self.services = psutil.Process(running.pid)
        files = ThreadingHTTPServer(("127.0.0.1", 0), _Files)
        threading.Thread(target=files.serve_forever, daemon=True).start()
        self.site = f"http://127.0.0.1:{files.server_port}"
        self.address = f"127.0.0.1:{free_port()}"
        env = driver.peer.env | {"MINIO_ROOT_USER": _KEY_ID, "MINIO_ROOT_PASSWORD": _KEY}
        env |= {f"MINIO_{name}": "off" for name in ("BROWSER", "UPDATE", "CALLHOME_ENABLE")}
        minio = [str(cache.bin_dir() / "minio"), "server", "--quiet", f"--address={self.address}"]
        subprocess.Popen([*minio, "bucket"], env=env, cwd=scratch, stdout=subprocess.DEVNULL)
        meter.idle_pss_mb()  # waits until both have finished starting
        self.s3 = Minio(self.address, access_key=_KEY_ID, secret_key=_KEY, secure=False)
        self.s3.make_bucket(_BUCKET)

    def _blocks(self, way: str, size_mb: int) -> list[dict[str, Any]]:
        url = f"{self.site}/{size_mb}"
        download: dict[str, Any] = (
            {"block_type": "file_download", "url": url, "navigation_goal": "Download the file."}
            if way == "browser"
            else {"block_type": "http_request", "url": f"{url}.bin", "save_response_as_file": True}
        )
        upload = {"block_type": "file_upload", "endpoint_url": f"http://{self.address}"}
        upload |= {"s3_bucket": _BUCKET, "aws_access_key_id": _KEY_ID}
        return [
            download | {"label": "get"},
            upload | {"label": "put", "aws_secret_access_key": _KEY},
        ]

    def once(self, way: str, size_mb: int) -> tuple[float, float]:
        """Seconds from the API call to the result, and the peak RSS in megabytes."""
        agent_id, peak = self.agents.save(self._blocks(way, size_mb)), 0
        with ThreadPoolExecutor() as pool:
            started = time.monotonic()
            run = pool.submit(self.agents.wait, self.agents.start(agent_id))
            while not run.done():
                peak = max(peak, self.services.memory_info().rss)
                time.sleep(0.02)
            seconds = time.monotonic() - started
        run.result()
        name = f"{size_mb}.bin"
        if self.s3.stat_object(_BUCKET, name).size != size_mb * len(_MEGABYTE):
            raise SystemExit(f"{name} did not arrive whole.")
        self.s3.remove_object(_BUCKET, name)
        return seconds, peak / 10**6

    def rows(self, way: str, runs: int) -> list[Record]:
        self.once(way, 1)  # loads what is loaded on first use
        rows: list[Record] = []
        for size_mb in _SIZES_MB:
            seconds, peaks = zip(*(self.once(way, size_mb) for _ in range(runs)), strict=True)
            figures = {"seconds": median(seconds), "peak_rss_mb": max(peaks)}
            rows.append({"download": way, "size_mb": size_mb, **figures})
        ratios = {key: rows[1][key] / rows[0][key] for key in ("seconds", "peak_rss_mb")}
        return [*rows, {"download": way, "size_mb": "ratio", **ratios}]


def main() -> None:
    args = options.parser(__doc__).parse_args()
    isolation.enter_loopback_namespace()
    meter.adopt_orphans()
    model = f"{serve(_model)}/v1"
    with running(args, model) as driver:
        transfers = Transfers(driver, driver.context.directory)
        rows = [row for way in ("http", "browser") for row in transfers.rows(way, args.runs)]
    print(report.table(rows))
    report.emit({"transfers": rows}, args.json)


if __name__ == "__main__":
    main()
