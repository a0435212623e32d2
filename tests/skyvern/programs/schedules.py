"""Runs where Skyvern's SDK is installed. Prints what it parsed of the schedule routes."""

import asyncio
import json
import sys
from datetime import UTC, datetime, timedelta

from skyvern import Skyvern

base_url, api_key, agent = sys.argv[1:]
schedules = Skyvern(base_url=base_url, api_key=api_key).schedules


async def main():
    made = await schedules.create(agent, timezone="Asia/Tokyo", cron_expression="0 9 * * *")
    ids = agent, made.schedule.workflow_schedule_id
    await schedules.update(*ids, timezone="UTC", interval_seconds=600, name="often")
    once = await schedules.create(agent, timezone="UTC", run_at=datetime.now(UTC) + timedelta(1))
    canceled = await schedules.cancel(agent, once.schedule.workflow_schedule_id)
    active = await schedules.list_all(status="active", search="OFT")
    return {
        "hours": [time.hour for time in made.next_runs],
        "once": [once.schedule.dispatch_status, canceled.schedule.dispatch_status],
        "active": [active.total_count, active.schedules[0].workflow_title],
        "interval": (await schedules.get(*ids)).schedule.interval_seconds,
        "disabled": (await schedules.disable(*ids)).next_runs,
        "enabled": (await schedules.enable(*ids)).schedule.enabled,
        "deleted": (await schedules.delete(*ids)).ok,
        "left": len((await schedules.list(agent)).schedules),
    }


print(json.dumps(asyncio.run(main())))
