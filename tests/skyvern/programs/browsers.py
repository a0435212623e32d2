"""Runs where Skyvern's SDK is installed. Prints what it parsed of sessions and profiles."""

import asyncio
import json
import sys

from skyvern import Skyvern

base_url, api_key, page_url = sys.argv[1:]
client = Skyvern(base_url=base_url, api_key=api_key)


async def main():
    browser = await client.launch_cloud_browser(timeout=10)
    page = await browser.get_working_page()
    await page.goto(page_url)
    title = await page.title()
    [session] = await client.get_browser_sessions()
    session_id = session.browser_session_id
    await client.update_browser_session(session_id, generate_browser_profile=True)
    await client.extend_browser_session(session_id, additional_minutes=5)
    run = await client.run_task(prompt="Look", browser_session_id=session_id)
    await client.cancel_run(run.run_id)
    await browser.close()
    ended = await client.get_browser_session(session_id)

    profile = await client.create_browser_profile(name="draft", browser_session_id=session_id)
    profile_id = profile.browser_profile_id
    await client.update_browser_profile(profile_id, name="portal")
    [listed] = await client.list_browser_profiles(search_key="port", managed=False)
    second = await client.create_browser_session(browser_profile_id=profile_id, url=page_url)
    await client.close_browser_session(second.browser_session_id)
    name = (await client.get_browser_profile(listed.browser_profile_id)).name
    await client.delete_browser_profile(profile_id)
    return {
        "title": title,
        "session": [session.status, ended.status, ended.timeout],
        "run": run.browser_session_id == session_id,
        "profile": [name, len(await client.list_browser_profiles())],
    }


print(json.dumps(asyncio.run(main())))
