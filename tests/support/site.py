"""A web site on loopback that remembers what it received."""

import socket
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


@dataclass
class Request:
    method: str
    path: str
    query: dict
    headers: dict
    body: bytes

    @property
    def form(self):
        return dict(parse_qsl(self.body.decode(), keep_blank_values=True))


@dataclass
class Response:
    body: str | bytes = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def redirect(path, **headers):
    return Response(status=303, headers={"Location": path, **headers})


def attachment(name, content):
    disposition = f'attachment; filename="{name}"'
    headers = {"Content-Type": "application/octet-stream", "Content-Disposition": disposition}
    return Response(content, headers=headers)


class Site:
    """`site["/path"]` or `site["POST /path"]` is HTML, a Response, or a function of the request."""

    def __init__(self, tls=None, port=0):
        self.routes = {}
        self.requests = []
        site = self

        class Handler(BaseHTTPRequestHandler):
            protocol_version = "HTTP/1.1"
            disable_nagle_algorithm = True

            def do_GET(self):
                url = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                headers = {name.lower(): value for name, value in self.headers.items()}
                query = dict(parse_qsl(url.query))
                response = site.answer(Request(self.command, url.path, query, headers, body))
                payload = (
                    response.body if isinstance(response.body, bytes) else response.body.encode()
                )
                self.send_response(response.status)
                defaults = {
                    "Content-Type": "text/html; charset=utf-8",
                    "Content-Length": len(payload),
                }
                for name, value in (defaults | response.headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(b"" if self.command == "HEAD" else payload)

            do_POST = do_PUT = do_PATCH = do_DELETE = do_HEAD = do_GET

            def log_message(self, *_):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        self._server.handle_error = lambda *_: None  # a browser that hangs up is no fault
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        self.port = self._server.server_port
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self.port}"

    def __setitem__(self, route, answer):
        self.routes[route if " " in route else f"GET {route}"] = answer

    def answer(self, request):
        if request.path != "/favicon.ico":
            self.requests.append(request)
        answer = self.routes.get(f"{request.method} {request.path}", Response("Not found", 404))
        answer = answer(request) if callable(answer) else answer
        return Response(f"<!doctype html>{answer}") if isinstance(answer, str) else answer

    def received(self, path, method="POST"):
        return [r for r in self.requests if (r.method, r.path) == (method, path)]

    def posted(self, path):
        return [request.form for request in self.received(path)]

    def close(self):
        self._server.shutdown()
        self._server.server_close()
