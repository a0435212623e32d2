"""One table says what each service may do. NATS enforces it, and the files agree with it."""

import asyncio
import importlib
import pkgutil
import re
import uuid
from contextlib import suppress
from itertools import product
from urllib.parse import urlsplit

import nats
import pytest
import yaml

from gofer_cli.hosting import SERVICES
from gofer_common import access, contracts
from gofer_common.bus import Method
from gofer_common.config_names import PROVIDER_KEYS, SECRET_NAMES
from gofer_common.contracts import vault
from gofer_common.errors import InvalidError, NotFoundError, RefusedError
from gofer_common.platform import connect
from tests.deploy.conftest import DEPLOY, ROOT, make_secrets

COMPOSE = (ROOT / "docker-compose.yml").read_text()


def secrets_among(variables):
    return {name.removeprefix("GOFER_").lower() for name in variables} & access.SECRETS


def test_the_table_names_every_method_and_no_other():
    modules = [
        importlib.import_module(f"{contracts.__name__}.{found.name}")
        for found in pkgutil.iter_modules(contracts.__path__)
    ]
    methods = [each for m in modules for each in vars(m).values() if isinstance(each, Method)]
    allowed = {
        (service, name)
        for own in access.ACCESS.values()
        for service, names in own.calls.items()
        for name in names.split()
    }
    assert allowed == {(method.service, method.name) for method in methods}


def test_the_shipped_nats_users_are_the_tables(stack):
    made = stack.gofer("deploy", "nats-config").stdout
    assert (DEPLOY / "nats.conf").read_text() == made, "gofer deploy nats-config > deploy/nats.conf"


@pytest.mark.parametrize(
    ("service", "verb", "subject"),
    [
        ("api", "publish", "gofer.vault.reveal.o_1"),
        ("api", "publish", "gofer.vault.config_secret.o_1"),
        ("browser-worker", "publish", "gofer.vault.config_secret.o_1"),
        ("browser-worker", "publish", "gofer.llm.complete.o_1"),
        ("browser-worker", "publish", "gofer.events.o_1.tsk_1"),
        ("llm-gateway", "publish", "gofer.vault.reveal.o_1"),
        ("llm-gateway", "publish", "gofer.vault.proxies.o_1"),
        ("llm-gateway", "publish", "gofer.vault.config_secret.platform"),
        ("orchestrator", "publish", "gofer.vault.provider_key.platform"),
        ("llm-gateway", "subscription", "gofer.vault.seal.*"),
        ("llm-gateway", "subscription", "_INBOX.browser-worker.>"),
        ("orchestrator", "publish", "$JS.API.STREAM.DELETE.GOFER_EVENTS"),
    ],
)
async def test_nats_refuses_what_a_service_has_no_need_of(stack, service, verb, subject):
    url, errors = urlsplit(stack.settings.nats_url.get_secret_value()), asyncio.Queue()
    address = f"nats://{service}:{url.password}@{url.hostname}:{url.port}"
    async with await nats.connect(address, error_cb=errors.put) as client:
        await (client.publish if verb == "publish" else client.subscribe)(subject)
        refusal = await asyncio.wait_for(errors.get(), 30)
    assert f'permissions violation for {verb} to "{subject.lower()}' in str(refusal)


@pytest.mark.parametrize(
    ("service", "readable"),
    [
        ("llm-gateway", {"GOFER_MODEL_API_KEY", *PROVIDER_KEYS.values()}),
        ("orchestrator", {"GOFER_SMTP_URL", "GOFER_PROXIES", "SERPAPI_API_KEY", "EXA_API_KEY"}),
        ("browser-worker", {"GOFER_PROXIES"}),
        ("api", {"GOFER_PROXIES"}),
    ],
)
async def test_a_service_can_read_only_the_settings_that_it_uses(stack, service, readable):
    granted = access.ACCESS[service].calls["vault"].split()
    ways = [m for m in vars(vault).values() if isinstance(m, Method) and m.name in granted]
    ways = [way for way in ways if way.request is vault.ConfigSecret]
    digest, read = uuid.uuid4().hex, set()
    async with connect(stack.settings, "test") as platform:
        for name in SECRET_NAMES:
            ref = {"org_id": vault.PLATFORM, "name": f"saved/{name}/{digest}"}
            seal = vault.Seal(**ref, kind="config", fields={"value": name})
            await platform.bus.call(vault.SEAL, seal)
            roundabout = f"saved/{min(readable)}/../{name}/{digest}"
            for way, asked in product(ways, (ref, ref | {"name": roundabout})):
                with suppress(RefusedError, NotFoundError, InvalidError):
                    read.add((await platform.bus.call(way, vault.ConfigSecret(**asked))).value)
            await platform.bus.call(vault.FORGET, vault.SecretRef(**ref, kind="config"))
    assert read == readable


def test_a_service_drops_the_secrets_of_others(stack):
    worker = access.narrowed(stack.settings, "browser-worker")
    assert not (worker.vault_token or worker.operator_key or worker.mailpit_smtp_url)
    assert worker.link_secret != stack.settings.link_secret
    assert access.narrowed(stack.settings, "api").link_secret == stack.settings.link_secret


def test_compose_gives_each_service_its_own_secrets_and_a_target():
    services, dockerfile = yaml.safe_load(COMPOSE)["services"], (ROOT / "Dockerfile").read_text()
    for name, own in access.ACCESS.items():
        given = services[name]["environment"]
        assert secrets_among(given) <= {*own.secrets}
        assert given["GOFER_NATS_PASSWORD"].startswith(f"${{{access.password_variable(name)}:?")
    for name in SERVICES:
        stage = re.search(
            rf"(?s) AS {services[name]['build']['target']}\n(.*?CMD .*?)\n", dockerfile
        )
        assert stage[1].endswith(f'CMD ["serve", "{name}"]')
        assert re.findall(r"USER (\S+)", stage[1])[-1:] in ([], ["10001:10001"])


def test_every_secret_is_generated_once_and_none_has_a_default(tmp_path):
    (tmp_path / "kept").write_text("MINIO_PASSWORD=mine")
    first, other = make_secrets(tmp_path / "kept"), make_secrets(tmp_path / "other")
    assert make_secrets(tmp_path / "kept") == first and first["MINIO_PASSWORD"] == "mine"
    assert len({*first.values(), *other.values()}) == 2 * len(first)
    assert (tmp_path / "kept").stat().st_mode & 0o777 == 0o600
    assert set(re.findall(r"\$\{(\w+):\?", COMPOSE)) == set(first)
    for service in yaml.safe_load(COMPOSE)["services"].values():
        for name, value in service.get("environment", {}).items():
            if re.search("PASSWORD|PWD|SECRET|TOKEN|OPERATOR_KEY", name):
                assert re.fullmatch(r"\$\{\w+:\?.*\}", value), name
