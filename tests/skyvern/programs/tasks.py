"""Runs in an environment of its own, where Skyvern's SDK is installed. Prints what it parsed."""

import asyncio
import json
import sys

from skyvern import Skyvern

base_url, api_key, run_id, page_url = sys.argv[1:]
client = Skyvern(base_url=base_url, api_key=api_key)


async def main():
    login = {"username": "ada", "password": "correct horse"}
    credential = await client.create_credential(
        name="portal", credential_type="password", credential=login
    )
    await client.update_credential(
        credential.credential_id, name="renamed", credential_type="password", credential=login
    )
    credentials = await client.get_credentials()
    username = (await client.get_credential(credential.credential_id)).credential.username
    await client.delete_credential(credential.credential_id)

    card = {"card_number": "4242424242424242", "card_cvv": "123", "card_brand": "visa"}
    card |= {"card_exp_month": "3", "card_exp_year": "2031", "card_holder_name": "Ada"}
    factor = {"totp": "JBSWY3DPEHPK3PXP", "totp_type": "authenticator"}
    kinds = [
        await client.create_credential(name=kind, credential_type=kind, credential=fields)
        for kind, fields in (("credit_card", card), ("password", login | factor))
    ]
    for each in kinds:
        await client.delete_credential(each.credential_id)
    pushed = await client.send_totp_code(totp_identifier="ada", content="Your code is 482913.")

    started = await client.run_task(
        prompt="Read the title", url=page_url, data_extraction_schema={"title": "string"}
    )
    await client.cancel_run(started.run_id)
    run = await client.get_run(run_id)
    [item] = await client.get_run_timeline(run_id)
    [script] = await client.get_scripts()
    return {
        "script": (await client.get_script(script.script_id)).version,
        "credentials": [credentials[0].name, username, len(await client.get_credentials())],
        "kinds": [kinds[0].credential.last_four, kinds[1].credential.totp_type, pushed.code],
        "started": [started.status, started.run_type, started.run_request.prompt],
        "run": [run.status, run.output, run.downloaded_files[0].filename],
        "listed": [row.run_id for row in await client.get_runs_v2(status="completed")],
        "bulk": (await client.bulk_cancel_runs(run_ids=[run_id])).failed,
        "actions": [action.action_type for action in item.block.actions],
        "artifacts": [a.artifact_type for a in await client.get_run_artifacts(run_id)],
        "webhook": (await client.retry_run_webhook(run_id)).status_code,
        "upload": (await client.upload_file(file="hello")).presigned_url,
    }


print(json.dumps(asyncio.run(main())))
