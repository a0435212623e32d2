import textwrap

import pytest

from gofer_orchestrator.sandbox import jail
from tests.support import agents
from tests.support.agents import block, parameter
from tests.support.site import attachment


def code(source, label="work", **fields):
    return block("code", label, code=textwrap.dedent(source).strip(), **fields)


def test_inputs_are_globals_and_variables_are_the_output(api):
    first = code("""
        import asyncio, datetime
        await asyncio.sleep(0)
        total = sum(prices) + len(name)
        day = datetime.date(2031, 4, 3)
        def helper(): pass
    """)
    second = code("double = work_output.total + work_output['total']", "sum")
    agent = agents.save(api, [first, second], [parameter("prices", "json"), parameter("name")])
    output = agents.complete(api, agent, prices=[1, 2], name="'); {{ 1 }}")["output"]
    assert output["work_output"] == {"total": 14, "day": "2031-04-03"}
    assert output["sum_output"] == {"double": 28}


def test_a_traceback_points_at_the_users_lines(api):
    broken = code("""
        def share(n):
            return 1 / n
        x = share(0)
    """)
    assert agents.run(api, agents.save(api, [broken]))["failure_reason"] == (
        "Block work: ZeroDivisionError: division by zero\n"
        "  line 3: x = share(0)\n"
        "  line 2: return 1 / n"
    )


def test_a_failure_that_holds_a_nul_still_ends_the_run(api):
    result = agents.run(api, agents.save(api, [code("raise ValueError('a' + chr(0) + 'b')")]))
    assert "ValueError: ab" in result["failure_reason"]


def test_the_sandbox_has_no_network_files_secrets_or_spare_resources(api, site, tmp_path):
    (tmp_path / "private").write_text("secret")
    probe = code(f"""
        import os, socket
        def _fails(attempt):
            try:
                attempt()
            except (OSError, MemoryError):
                return True
            return False
        refused = [_fails(each) for each in (
            lambda: socket.create_connection(("127.0.0.1", {site.port}), 2),
            lambda: open({str(tmp_path / "private")!r}),
            lambda: open(os.__file__, "a"),
            lambda: os.fork() or os._exit(0),
            lambda: bytearray(2 * 1024**3),
            lambda: open("/tmp/big", "wb").write(bytes(100 * 1024**2)),
        )]
        environment = [name for name in os.environ if name not in ("PWD", "LC_CTYPE")]
    """)
    output = agents.complete(api, agents.save(api, [probe]))["output"]["work_output"]
    assert output == {"refused": [True] * 6, "environment": []}
    assert not site.requests


async def test_without_a_sandbox_code_is_refused(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(jail.NoSandboxError, match="bubblewrap"):
        await jail.start()


def test_the_usual_page_calls_work_and_a_password_stays_a_placeholder(api, site):
    site[
        "/"
    ] = """<form method=post><input id=u name=u><label>Key <input name=p type=password></label>
        <select name=s><option>a<option>b</select><button>Sign in</button></form>"""
    site["POST /"] = lambda r: f"<li>One<li>{r.form['p']}</li><a href=/file>Report</a>"
    site["/file"] = attachment("report.csv", b"a,b")
    secret = {"username": "ada", "password": "opensesame"}
    body = {"name": "code", "credential_type": "password", "credential": secret}
    credential = api.post("/v1/credentials", json=body).json()["credential_id"]
    script = code(
        f"""
        import re
        await page.goto({site.url!r})
        await page.fill("#u", login.username)
        await page.get_by_label("Key").fill(login.password)
        await page.select_option("select", "b")
        await page.get_by_role("button", name=re.compile("sign", re.I)).click()
        items = [await item.inner_text() for item in await page.locator("li").all()]
        async with page.expect_download() as _info:
            await page.click("text=Report")
        name = (await _info.value).suggested_filename
        answer = await page.evaluate("n => n * 2", 21)
        missing = await page.query_selector("table")
        where = page.url
    """,
        parameter_keys=["login"],
    )
    agent = agents.save(api, [script], [parameter("login", "credential_id")])
    result = agents.complete(api, agent, login=credential)
    assert site.posted("/") == [{"u": "ada", "p": "opensesame", "s": "b"}]
    assert result["output"]["work_output"] == {
        "items": ["One", "{{login.password}}"],
        "name": "report.csv",
        "answer": 42,
        "missing": None,
        "where": f"{site.url}/",
    }


@pytest.mark.parametrize(
    ("source", "why"),
    [
        ("await page.screenshot(path='/tmp/x')", "has no 'screenshot'"),
        ("page._host.call([{'name': 'context'}, {'name': 'title', 'args': []}])", "no 'context'"),
        ("await page.goto('file://{file}')", "must be an http"),
        ("await page.set_input_files('input', '{file}')", "there is no file"),
        ("await page.click('#nothing', timeout=50)", "TimeoutError"),
    ],
)
def test_the_page_gives_no_way_out(api, source, why):
    agent = agents.save(api, [code(source.replace("{file}", __file__))])
    assert why in agents.run(api, agent)["failure_reason"]


def test_code_that_is_run_again_does_not_send_again(api, site, desk):
    site["/flaky"] = lambda _: "ready" if len(site.received("/flaky", "GET")) > 1 else "wait"
    script = code(f"""
        await page.fill("input", "a")
        await page.click("button")
        receipt = await page.inner_text("body")
        await page.goto("{site.url}/flaky")
        assert await page.inner_text("body") == "ready"
    """)
    agent = agents.save(
        api, [desk.enter(), script], retry_policy={"retry_on": [{"status": "failed"}]}
    )
    result = agents.complete(api, agent)
    assert (result["attempt"], desk.orders) == (2, ["a"])
    assert result["output"]["work_output"] == {"receipt": "Order for a was placed"}


def test_an_input_that_is_assigned_is_an_output_whatever_its_value(api):
    inputs = [parameter("email"), parameter("rows", "json")]
    agent = agents.save(api, [code("email = email.strip()\nrows += [9]")], inputs)
    output = agents.complete(api, agent, email="a@b.c", rows=[1])["output"]["work_output"]
    assert output == {"email": "a@b.c", "rows": [1, 9]}


def test_a_top_level_return_is_refused_on_saving(api):
    agent = {"title": "T", "workflow_definition": {"parameters": [], "blocks": [code("return 5")]}}
    assert "outside function" in api.post("/v1/agents", json={"json_definition": agent}).text
