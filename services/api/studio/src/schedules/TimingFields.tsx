import { Autocomplete, Group, NativeSelect, SegmentedControl, TextInput } from "@mantine/core";
import { useState } from "react";
import type { Fields } from "@/ui/Form";
import { cronInWords, inUnits, type Schedule, UNITS } from "./timing";

const [CALENDAR, INTERVAL, ONCE] = ["By the calendar", "At an interval", "Once"];
const OWN_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
const COMMON = ["0 7 * * *", "0 7 * * MON-FRI", "0 7 * * MON", "0 7 1 * *", "0 * * * *"];

/** What the fields below mean to the API. */
export function timingOf({ kind, cron, timezone = OWN_ZONE, count, unit, at }: Fields) {
  if (kind === CALENDAR) return { timezone, cron_expression: cron };
  if (kind === ONCE) return { timezone, run_at: new Date(at).toISOString() };
  return { timezone, interval_seconds: Math.round(+count * UNITS[unit as keyof typeof UNITS]) };
}

export function TimingFields({ stored }: { stored?: Schedule }) {
  const first = stored?.interval_seconds ? INTERVAL : stored?.run_at ? ONCE : CALENDAR;
  const [kind, setKind] = useState(first);
  const [cron, setCron] = useState(stored?.cron_expression ?? COMMON[0]);
  const [count, unit] = inUnits(stored?.interval_seconds ?? UNITS.hour);
  return (
    <>
      <SegmentedControl
        name="kind"
        aria-label="When"
        data={[CALENDAR, INTERVAL, ONCE]}
        value={kind}
        onChange={setKind}
      />
      {kind === CALENDAR && (
        <>
          <Autocomplete
            label="Cron expression"
            description={cronInWords(cron)}
            name="cron"
            data={COMMON}
            filter={({ options }) => options}
            renderOption={({ option }) => cronInWords(option.value)}
            value={cron}
            onChange={setCron}
            required
          />
          <Autocomplete
            label="Time zone"
            name="timezone"
            data={Intl.supportedValuesOf("timeZone")}
            limit={8}
            defaultValue={stored?.timezone ?? OWN_ZONE}
            required
          />
        </>
      )}
      {kind === INTERVAL && (
        <Group grow>
          <TextInput label="Every" name="count" type="number" step="any" defaultValue={count} />
          <NativeSelect
            label="Unit"
            name="unit"
            defaultValue={unit}
            data={Object.keys(UNITS).map((value) => ({ value, label: `${value}s` }))}
          />
        </Group>
      )}
      {kind === ONCE && (
        <TextInput label={`At (${OWN_ZONE})`} name="at" type="datetime-local" required />
      )}
    </>
  );
}
