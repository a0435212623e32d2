"""Sends Schemathesis's requests to a stack of its own, and prints each that it failed on.

    python -m tests.guards.fuzzing EXAMPLES [SEED [PATTERN]]

It all happens in a network namespace that has only loopback, and each generated
address is replaced by one of the test's own server or by text that is no address.
"""

import asyncio
import json
import random
import re
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from pathlib import Path
from urllib.parse import quote

import httpx
import hypothesis
import schemathesis
from hypothesis import strategies
from sqlmodel import select

from bench.isolation import enter_loopback_namespace
from gofer_api.people.passes import CSRF_HEADER, digest
from gofer_common.config_names import NAMES
from gofer_common.platform import connect
from gofer_common.tables import ApiKey
from tests.api.records import one_of_each
from tests.api.seeding import Seeder, agent_file
from tests.support.model import ScriptedModel
from tests.support.stack import Stack

ADDRESS = re.compile(r"url|host|address|api_base|authority|^files$", re.IGNORECASE)
NO_ADDRESS = ("", " ", "no address", "http://", "http://[", "://", "é é")
NUMBERS = (0, -1, 2**31, 2**63, -(2**63) - 1, 10**30, 10**400, 1e308, 1e-320)
DATES = ("0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "0001-01-01", "9999-12-31")
DATES += ("0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "2030-01-01T00:00:00")
TEXTS = ("", " ", "\0", "%\\{{", "../..", "²", "a\nb", "\U0001f600" * 120)
TEXTS += (random.Random(0).randbytes(5000).hex(),)  # too long for an index, even compressed
THOROUGH, MAX_PLACES = 10, 25  # examples from which invalid and extreme ones are sent too
ALIASES = {"workflow_id": "agent_id", "workflow_permanent_id": "agent_id", "task_id": "run_id"}
ALIASES |= {"workflow_run_id": "run_id", "browser_profile_id": "profile_id"}
# These wait for their run. All others' runs stay queued.
FIRST = re.compile(r"/(drive|observe|act|run_action)$")
# These choose the model, or end a record that other routes need.
LAST = re.compile(r"^DELETE|^PUT .*/(model|config)$|custom-llms|/(delete|close|sign-out)$")


class Mixer:
    """Puts real ids, extreme values and harmless addresses into what was generated."""

    def __init__(self, ids, url, chance):
        self.ids, self.url, self.chance = ids, url, chance

    def mix(self, value, name="", odds=0.1):
        if isinstance(value, dict):
            return {key: self.mix(member, key, odds) for key, member in value.items()}
        if isinstance(value, list):
            return [self.mix(member, name, odds) for member in value]
        if isinstance(value, str) and (ADDRESS.search(name) or "://" in value):
            odd = self.chance.random() < 0.2
            return self.chance.choice(NO_ADDRESS) if odd else self.url
        single = name.removesuffix("s")
        if (real := self.ids.get(ALIASES.get(single, single))) and self.chance.random() < 0.85:
            return real
        if value is None or isinstance(value, bool) or self.chance.random() > odds:
            return value
        if isinstance(value, str):
            return self.chance.choice(DATES if re.match(r"\d{4}-\d\d-", value) else TEXTS)
        return self.chance.choice(NUMBERS)

    def body(self, generated, accepted):
        """Half of the time, a body that is accepted with one generated field in it."""
        if accepted and isinstance(generated, dict) and self.chance.random() < 0.5:
            one = self.chance.sample(list(generated.items()), min(1, len(generated)))
            generated = accepted | dict(one)
        return self.mix(generated)


class Fuzzer:
    def __init__(self, stack, url, seed):
        self.stack, self.url, self.seed = stack, url, seed
        self.client = stack.client(stack.api_key)
        records = asyncio.run(self._records())
        stack.operator("POST", "/operator/organizations", {"name": "spare"})
        self.ids = records.ids | {"name": "spare"}
        self.bodies = records.bodies | {
            "/v1/agents": {"json_definition": agent_file()},
            "/v1/agents/check": {"json_definition": agent_file()},
            "/v1/run/tasks": {"prompt": "Go"},
            "/v1/run/agents": {"agent_id": self.ids["agent_id"]},
            "/v1/credentials": records.bodies["/v1/credentials/{credential_id}/update"],
            "/v1/custom-llms": records.bodies["/v1/custom-llms/{custom_llm_id}"],
        }
        self.statuses, self.faults = Counter(), {}

    async def _records(self):
        async with connect(self.stack.settings, "tests") as platform:
            query = select(ApiKey).where(ApiKey.key_hash == digest(self.stack.api_key))
            seeder = Seeder(platform, await platform.db.first(query))
            return await one_of_each(self.client, seeder, self.url)

    def headers(self, path):
        if path.startswith("/operator"):
            return {"x-operator-key": self.stack.operator_key}
        if not path.startswith(("/auth", "/v1/model")):
            return {"x-api-key": self.stack.api_key}
        link = self.stack.operator("POST", "/operator/organizations/default/owner_link")
        token = re.search(r"[\w-]{43}", json.dumps(link))[0]
        self.client.post("/auth/link", json={"token": token}, headers={CSRF_HEADER: "1"})
        return {CSRF_HEADER: "1"}

    def fuzz(self, operation, examples):
        places = 10 if FIRST.search(operation.label) else 0
        self.stack.set_quotas("default", concurrent_runs=places, sessions=2)
        self.client.headers.pop("x-api-key", None)
        headers = self.headers(operation.path)
        mixer = Mixer(self.ids, self.url, random.Random(f"{self.seed} {operation.label}"))
        modes = list(schemathesis.GenerationMode)[: 1 if examples < THOROUGH else None]

        @hypothesis.seed(self.seed)
        @hypothesis.settings(
            max_examples=examples,
            database=None,
            deadline=None,
            phases=[hypothesis.Phase.generate],
            suppress_health_check=list(hypothesis.HealthCheck),
        )
        @hypothesis.given(strategies.one_of([operation.as_strategy(mode) for mode in modes]))
        def each(case):
            parts = self.parts(case, mixer)
            if self.send(operation, parts, headers) < 300:
                accepted.append(parts)

        accepted = []
        each()
        if examples >= THOROUGH:
            for parts in _extremes(accepted, self.url):
                self.send(operation, parts, headers)

    def parts(self, case, mixer):
        parts = {
            "path": mixer.mix(case.path_parameters or {}),
            "query": mixer.mix(case.query or {}, odds=0.3),
            "headers": {k: v for k, v in (case.headers or {}).items() if not k.endswith("i-key")},
        }
        if case.media_type == "multipart/form-data":
            parts["filename"] = mixer.mix("a.txt", odds=0.5)
        elif isinstance(case.body, dict | list | str | int | float):
            known = self.bodies.get(f"{case.method.lower()} {case.path}")
            parts["body"] = mixer.body(case.body, known or self.bodies.get(case.path))
            if case.path == "/operator/config" and mixer.chance.random() < 0.7:
                name = mixer.chance.choice([name for name in NAMES if "MODEL" not in name])
                parts["body"] = {"source": "saved", "values": {name: mixer.mix("1", name)}}
        return parts

    def request(self, operation, parts, headers):
        ids = {name: quote(str(value), "%") for name, value in parts["path"].items()}
        options = {
            "params": {name: _plain(value) for name, value in parts["query"].items()},
            "headers": {k: str(v).encode() for k, v in parts["headers"].items()} | headers,
        }
        if "filename" in parts:
            options["files"] = {"file": (parts["filename"], b"a")}
        elif "body" in parts:
            body = self.with_own_model(operation.path, parts["body"])
            options["content"] = json.dumps(body, default=repr)
            options["headers"]["content-type"] = "application/json"
        return self.client.build_request(operation.method, operation.path.format(**ids), **options)

    def with_own_model(self, path, body):
        """A model with no address would be looked for at its maker's."""
        if isinstance(body, dict) and path == "/v1/model":
            return body | {"base_url": self.url}
        if isinstance(body, dict) and isinstance(body.get("config"), dict):
            return body | {"config": body["config"] | {"api_base": self.url}}
        return body

    def send(self, operation, parts, headers):
        label, request = operation.label, self.request(operation, parts, headers)
        try:
            reply = self.client.send(request, stream=True)
            with closing(reply):
                status = reply.status_code
                is_stream = "event-stream" in reply.headers.get("content-type", "")
                answer = "" if is_stream else reply.read()[:300].decode(errors="replace")
        except httpx.LocalProtocolError:  # a header that HTTP can't carry
            return 400
        except httpx.TransportError as error:
            status, answer = 599, repr(error)
        self.statuses[f"{status // 100}xx"] += 1
        if status >= 500 and status != 502:  # 502 tells of the model's or another server's answer
            sent = f"{str(request.url)[:500]} {getattr(request, '_content', b'')[:1500]}"
            print(label, status, answer, sent, file=sys.stderr)
            self.faults.setdefault(f"{label}: {status} {answer}", sent)
        return status


def _extremes(accepted, url):
    """Each place in the accepted requests once, with each extreme value of its kind."""
    seen = set()
    for parts in accepted:
        for place, value in _leaves(parts):
            if (kind := tuple(key for key in place if isinstance(key, str))) in seen:
                continue
            if len(seen) < MAX_PLACES:
                seen.add(kind)
                yield from (_with(parts, place, each) for each in _like(value, kind[-1], url))


def _like(value, name, url):
    if not isinstance(value, str):
        return NUMBERS
    if ADDRESS.search(name) or value == url:
        return (*NO_ADDRESS, *(f"{url}/{text}" for text in TEXTS))
    return DATES if re.match(r"\d{4}-\d\d-", value) else TEXTS


def _leaves(value, place=()):
    if isinstance(value, dict | list):
        for key, member in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves(member, (*place, key))
    elif not (value is None or isinstance(value, bool)):
        yield place, value


def _with(whole, place, value):
    if not place:
        return value
    changed = whole.copy()
    changed[place[0]] = _with(whole[place[0]], place[1:], value)
    return changed


def _plain(value):
    if isinstance(value, list):
        return [str(member) for member in value]
    return json.dumps(value) if isinstance(value, dict) else value


def main(examples, seed="1", pattern=""):
    with tempfile.TemporaryDirectory() as folder, closing(ScriptedModel()) as model:
        Path(folder).chmod(0o755)
        env = {"GOFER_MODEL": "scripted", "GOFER_MODEL_BASE_URL": model.url}
        env["GOFER_ALLOW_HOSTS"] = httpx.URL(model.url).netloc.decode()
        with Stack(Path(folder, "home"), env) as stack:
            fuzzer = Fuzzer(stack, model.url, int(seed))
            schema = schemathesis.openapi.from_dict(fuzzer.client.get("/openapi.json").json())
            operations = [result.ok() for result in schema.get_all_operations()]
            chosen = [each for each in operations if re.search(pattern, each.label)]
            for operation in sorted(chosen, key=_place):
                began = time.monotonic()
                fuzzer.fuzz(operation, int(examples))
                print(f"{time.monotonic() - began:5.1f} s {operation.label}", file=sys.stderr)
            healthy = fuzzer.client.get("/healthz").is_success
            if fuzzer.faults:
                print((stack.home / "logs/gofer.log").read_text(), file=sys.stderr)
    report = {"statuses": fuzzer.statuses, "faults": fuzzer.faults, "healthy": healthy}
    print(json.dumps(report, indent=1))


def _place(operation):
    label = operation.label
    return (
        not FIRST.search(label),
        bool(LAST.search(label)),
        label.startswith("PUT"),
        -len(operation.path),
    )


if __name__ == "__main__":
    enter_loopback_namespace()
    main(*sys.argv[1:])
