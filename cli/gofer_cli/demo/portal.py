"""A supplier portal on loopback, with a new password and new invoices at each start."""

import secrets
import signal
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Self
from urllib.parse import parse_qsl, urlsplit

from gofer_cli.demo import invoices, pages

HOST = "127.0.0.1"
_MAX_FORM_BYTES = 4096


class Portal(ThreadingHTTPServer):
    """Serves for the length of a `with` block."""

    def __init__(self) -> None:
        super().__init__((HOST, 0), _Visit)
        self.url = f"http://{HOST}:{self.server_port}/"
        self.username = "accounts"
        self.password = secrets.token_urlsafe(16)
        self.cookie = f"session={secrets.token_urlsafe(16)}"
        self.invoices = invoices.make_up()
        self.served: list[invoices.Invoice] = []  # each one whose PDF was sent

    @property
    def newest(self) -> invoices.Invoice:
        return max(self.invoices, key=lambda invoice: invoice.issued)

    def __enter__(self) -> Self:
        # Threads inherit the mask. A Ctrl-C that the main thread holds back must not land here.
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def handle_error(self, *_: object) -> None:
        """A browser that hangs up is no fault."""


class _Visit(BaseHTTPRequestHandler):
    server: Portal
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        portal, path = self.server, urlsplit(self.path).path
        if path == "/sign-in":
            return self._show(pages.sign_in(refused=False))
        if portal.cookie not in self.headers.get("Cookie", "").split("; "):
            return self._redirect("/sign-in")
        by_number = {invoice.number: invoice for invoice in portal.invoices}
        match path.split("/")[1:]:
            case [""]:
                return self._redirect("/invoices")
            case ["invoices"]:
                return self._show(pages.listing(portal.invoices))
            case ["invoices", number] if number in by_number:
                return self._show(pages.detail(by_number[number]))
            case ["invoices", number, "pdf"] if number in by_number:
                return self._download(by_number[number])
        return self._show(pages.not_found(), HTTPStatus.NOT_FOUND)

    def do_POST(self) -> None:
        portal = self.server
        size = min(int(self.headers.get("Content-Length", 0)), _MAX_FORM_BYTES)
        form = dict(parse_qsl(self.rfile.read(size).decode(errors="replace")))
        if form != {"username": portal.username, "password": portal.password}:
            return self._show(pages.sign_in(refused=True), HTTPStatus.FORBIDDEN)
        headers = {"Location": "/invoices", "Set-Cookie": f"{portal.cookie}; HttpOnly; Path=/"}
        return self._send(HTTPStatus.SEE_OTHER, headers)

    def log_message(self, format: str, *args: object) -> None:
        """The terminal is for the run's steps."""

    def _download(self, invoice: invoices.Invoice) -> None:
        self.server.served.append(invoice)
        headers = {
            "Content-Type": "application/pdf",
            "Content-Disposition": f'attachment; filename="{invoice.number}.pdf"',
        }
        self._send(HTTPStatus.OK, headers, invoice.pdf)

    def _show(self, html: str, status: HTTPStatus = HTTPStatus.OK) -> None:
        self._send(status, {"Content-Type": "text/html; charset=utf-8"}, html.encode())

    def _redirect(self, path: str) -> None:
        self._send(HTTPStatus.SEE_OTHER, {"Location": path})

    def _send(self, status: HTTPStatus, headers: dict[str, str], body: bytes = b"") -> None:
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
