"""Skyvern's page, in a browser that the program itself has open. Prints what it parsed."""

import asyncio
import json
import sys

from skyvern import Skyvern

base_url, api_key, address, url = sys.argv[1:]
client = Skyvern(base_url=base_url, api_key=api_key)


async def main():
    browser = await client.connect_to_browser_over_cdp(address)
    page = await browser.get_working_page()
    await page.goto(url)
    await page.act("It is a gift")
    await client.send_totp_code(totp_identifier="ada", content="482913")
    await page.fill(prompt="the code", totp_identifier="ada")
    seen = [await page.is_checked("[name=gift]"), await page.input_value("[name=note]")]
    run = await page.agent.run_task("The total", timeout=60)
    await browser.close()
    await client.aclose()
    return [*seen, run.output]


print(json.dumps(asyncio.run(asyncio.wait_for(main(), 90))))
