"""Prints the client's public methods, and what each one sends when it is given every argument."""

import asyncio
import inspect
import json
from contextlib import suppress
from datetime import UTC, datetime

import httpx
from skyvern import Skyvern
from skyvern.client import AsyncSkyvern

sent = []


def record(request):
    body = json.loads(request.content) if request.content[:1] == b"{" else {}
    headers = [name for name in request.headers if name.startswith("x-") and "fern" not in name]
    fields = [*request.url.params, *body, *headers]
    fields.remove("x-api-key")
    sent.append({"method": request.method, "path": request.url.path, "fields": fields})
    return httpx.Response(404, json={})


def methods(resource, prefix=""):
    for name in dir(resource):
        if not name.startswith("_") and name != "with_raw_response":
            member = getattr(resource, name)
            if callable(member):
                yield prefix + name, member
            elif type(member).__name__.endswith("Client"):
                yield from methods(member, f"{name}.")


def sample(parameter):
    kind = str(parameter.annotation)
    samples = {"datetime": datetime.now(UTC), "Request": {"webhook_url": "x"}, "bool": True}
    return next((value for word, value in samples.items() if word in kind), "x")


async def main():
    # The requests go to `record`, and nowhere else.
    place = {"base_url": "http://127.0.0.1:9", "api_key": "key"}
    http = httpx.AsyncClient(transport=httpx.MockTransport(record))
    requests = {}
    for name, method in methods(AsyncSkyvern(**place, httpx_client=http)):
        parameters = inspect.signature(method).parameters.values()
        with suppress(Exception):
            await method(**{p.name: sample(p) for p in parameters if p.name != "request_options"})
        requests[name] = sent.pop()
    return {"methods": list(dict(methods(Skyvern(**place)))), "requests": requests}


print(json.dumps(asyncio.run(main())))
