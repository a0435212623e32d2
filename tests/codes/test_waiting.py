"""The vault service's rules on codes, without a browser."""

import asyncio
import time
from dataclasses import replace
from datetime import timedelta

import pytest

from gofer_common.contracts import vault
from gofer_common.errors import InvalidError, NoCodeError, RefusedError
from gofer_common.ids import new_id
from gofer_common.tables import BrowserSession, Credential, now
from gofer_vault.revealing import Revealer
from gofer_vault.safe import Safe
from tests.support.scratch import add_org, add_run
from tests.support.two_factor import new_seed, totp

HOME = "https://shop.example.com"


class Login:
    """Each call goes to a vault service of its own, as it might with several."""

    async def store(self, platform, seed=""):
        self.platform, self.org_id = platform, await add_org(platform)
        self.row = Credential(
            id=new_id("cred"), org_id=self.org_id, name="a", username="a", totp_identifier="a@b.c"
        )
        await platform.db.add(self.row)
        ref = vault.SecretRef(org_id=self.org_id, kind="credential", name=self.row.id)
        await Safe(platform.settings).write(ref, {"password": "p", "totp": seed})
        return self

    def service(self, wait_s=0.1):
        settings = self.platform.settings.model_copy(update={"code_wait_s": wait_s})
        return Revealer(replace(self.platform, settings=settings), Safe(settings))

    async def run(self):
        granted = {"credential_ids": [self.row.id], "trusted_urls": [HOME]}
        return await add_run(self.platform, self.org_id, **granted)

    async def reveal(self, run, field, wait_s=0.1, **changes):
        request = {"org_id": self.org_id, "run_id": run.id, "credential_id": self.row.id}
        request |= {"field": field, "origin": HOME, "session_id": f"of_{run.id}", **changes}
        return await self.service(wait_s).reveal(vault.Reveal(**request))

    async def push(self, content, **changes):
        request = {"org_id": self.org_id, "identifier": "A@b.c", "content": content, **changes}
        await self.service().push(vault.PushCode(**request))


@pytest.fixture
async def login(platform):
    return await Login().store(platform)


async def test_no_time_step_is_given_twice(platform):
    seed = new_seed()
    login = await Login().store(platform, f"otpauth://totp/a?secret={seed}&period=1")
    first, started = int(time.time()), [await login.run() for _ in range(2)]

    given = await asyncio.gather(*(login.reveal(run, "totp", wait_s=20) for run in started))

    codes = {secret.value for secret in given}
    assert len(codes) == 2
    assert codes <= {totp(seed, step) for step in range(first, int(time.time()) + 1)}


async def test_a_code_about_to_expire_is_passed_over(platform, monkeypatch):
    seed = new_seed()
    login = await Login().store(platform, seed)
    moments = iter([30 * 1000 + 27, 30 * 1001])
    clock = type("Clock", (), {"time": lambda: next(moments), "monotonic": time.monotonic})
    monkeypatch.setattr("gofer_vault.codes.waiting.time", clock)
    assert (await login.reveal(await login.run(), "totp", wait_s=20)).value == totp(seed, 1001)


async def test_only_a_code_for_this_sign_in_is_taken(platform, login):
    run = await login.run()
    await login.push("111111")
    await login.reveal(run, "username")
    await login.push("222222", meant_for=["tsk_other"])
    await login.push("333333", org_id=await add_org(platform))
    with pytest.raises(NoCodeError, match=r"for a code from a push for a@b\.c"):
        await login.reveal(run, "totp")

    await login.push("444444")
    await login.push("555555", meant_for=[run.id])
    with pytest.raises(RefusedError, match=r"other\.example\.net"):
        await login.reveal(run, "totp", origin="https://other.example.net")
    assert (await login.reveal(run, "totp")).value == "555555"
    with pytest.raises(NoCodeError):
        await login.reveal(run, "totp")


async def test_an_account_is_freed_by_its_code_or_its_browsers_death(platform, login):
    first, second, third = [await login.run() for _ in range(3)]
    await login.reveal(first, "username")
    await login.push("111111")
    lease = (await login.reveal(first, "totp")).lease
    with pytest.raises(NoCodeError, match="another run"):
        await login.reveal(second, "username")

    holder = {"org_id": login.org_id, "run_id": first.id}
    await login.service().release(vault.Release(**holder, session_id=f"of_{first.id}", lease=lease))
    await login.reveal(second, "username")
    with pytest.raises(NoCodeError, match="another run"):
        await login.reveal(third, "totp")

    lapsed = {"lane": "", "worker_id": "w", "lease_until": now() - timedelta(seconds=1)}
    dead = BrowserSession(id=f"of_{second.id}", org_id=login.org_id, run_id=second.id, **lapsed)
    await platform.db.add(dead)
    assert (await login.reveal(third, "username")).value == "a"


async def test_a_link_to_another_site_is_refused(login):
    run = await login.run()
    await login.reveal(run, "username")
    await login.push("Sign in: https://other.example.net/in/Abc123456789")
    with pytest.raises(RefusedError, match=r"not opened on https://other\.example\.net") as error:
        await login.reveal(run, "magic_link")
    assert "Abc" not in str(error.value)


async def test_a_push_with_no_code_is_refused(login):
    with pytest.raises(InvalidError, match="no code or sign-in link"):
        await login.push("Your order 482913 has shipped.")
