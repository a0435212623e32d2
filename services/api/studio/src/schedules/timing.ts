import cronstrue from "cronstrue";
import type { Schemas } from "@/api/client";
import { counted, when } from "@/ui/format";

export type Schedule = Schemas["ScheduleView"];

export const UNITS = { day: 86_400, hour: 3600, minute: 60 };

export function cronInWords(cron: string): string {
  return cronstrue.toString(cron, { throwExceptionOnParseError: false, verbose: true });
}

/** In the largest unit that gives a whole number. */
export function inUnits(seconds: number): [number, string] {
  const [unit, length] = Object.entries(UNITS).find(([, each]) => seconds % each === 0) ?? [
    "minute",
    UNITS.minute,
  ];
  return [seconds / length, unit];
}

export function timingInWords(schedule: Schedule): string {
  const { cron_expression, interval_seconds, timezone, run_at } = schedule;
  if (cron_expression) return `${cronInWords(cron_expression)} (${timezone})`;
  if (!interval_seconds) return `Once, on ${when(run_at)}`;
  const [count, unit] = inUnits(interval_seconds);
  return `Every ${count === 1 ? unit : counted(count, unit)}`;
}

export function ofSchedule(schedule: Schedule) {
  const { workflow_permanent_id: agent_id, workflow_schedule_id: schedule_id } = schedule;
  return { params: { path: { agent_id, schedule_id } } };
}
