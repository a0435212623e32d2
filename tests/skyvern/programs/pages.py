"""Drives a cloud browser with the page of Skyvern's SDK. Prints what it parsed."""

import asyncio
import json
import sys

from skyvern import Skyvern
from skyvern.schemas.run_blocks import CredentialType

base_url, api_key, site, credential_id, agent = sys.argv[1:]
client = Skyvern(base_url=base_url, api_key=api_key)
LOGIN = {"credential_type": CredentialType.skyvern, "credential_id": credential_id}


def shape(**kinds):
    return {"type": "object", "properties": {name: {"type": kind} for name, kind in kinds.items()}}


async def main():
    browser = await client.launch_cloud_browser()
    page = await browser.get_working_page()
    await page.goto(site)
    parsed = {"total": await page.extract("The total", schema=shape(total="number"))}
    await page.fill(prompt="the name", value="Ada")
    await page.select_option(prompt="the size", value="Large")
    await page.upload_file(prompt="the CV", files=f"{site}/bill.txt")
    await page.act("It is a gift")
    await page.locator(prompt="the note").fill("Hi")
    parsed["valid"] = [await page.validate("It says thanks")]
    await page.click("#renamed", prompt="the button", timeout=200)
    parsed["valid"].append(await page.validate("It says thanks"))
    parsed["answer"] = await page.prompt("The capital?", schema=shape(city="string"))
    [session] = await client.get_browser_sessions()
    here = {"url": page.url, "browser_session_id": session.browser_session_id}
    asked = await client.run_sdk_action(**here, action={"type": "validate", "prompt": "Thanks"})
    parsed["direct"] = asked.result

    await page.goto(site)
    got = [await page.agent.download_files("Get the bill")]
    await page.goto(f"{site}/thanks")
    runs = [
        await page.agent.run_task("Look"),
        await page.agent.login(**LOGIN),
        await page.agent.run_workflow(agent),
        await client.login(**LOGIN, url=f"{site}/thanks", wait_for_completion=True),
        got[0],
    ]
    second = await client.download_files(navigation_goal="Get the bill", url=site)
    while not (second := await client.get_run(second.run_id)).finished_at:  # noqa: ASYNC110
        await asyncio.sleep(0.1)
    parsed["runs"] = [run.status for run in runs]
    parsed["files"] = [[each.filename for each in run.downloaded_files] for run in (*got, second)]

    others = [
        await client.connect_to_cloud_browser_session(session.browser_session_id),
        await client.use_cloud_browser(),
    ]
    parsed["attached"] = [(await each.get_working_page()).url.removeprefix(site) for each in others]
    await browser.close()
    await client.aclose()
    return parsed


print(json.dumps(asyncio.run(main())))
