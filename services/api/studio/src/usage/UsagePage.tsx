import { SegmentedControl, SimpleGrid } from "@mantine/core";
import { ChartColumn } from "lucide-react";
import { useState } from "react";
import { api, type Schemas } from "@/api/client";
import { counted, dollars, duration, inWords } from "@/ui/format";
import { Page, Section } from "@/ui/Page";
import { Rows } from "@/ui/Rows";
import { Empty, Loaded } from "@/ui/states";
import { type Bar, Chart } from "./Chart";

type Day = Required<Schemas["Day"]>;

const DAY_MS = 86_400_000;
const IDLE = { runs: 0, completed: 0, model_calls: 0, cost_usd: 0, saved_calls: 0, saved_usd: 0 };

/** The API leaves out the days on which nothing ran. */
function everyDay(busy: Schemas["Day"][], count: number): Day[] {
  return Array.from({ length: count }, (_, index) => {
    const day = new Date(Date.now() - (count - 1 - index) * DAY_MS).toISOString().slice(0, 10);
    return { day, median_seconds: null, ...IDLE, ...busy.find((each) => each.day === day) };
  });
}

function Charts({ days }: { days: Day[] }) {
  const total = (name: keyof typeof IDLE) => days.reduce((sum, day) => sum + day[name], 0);
  const bars = (of: (day: Day) => Omit<Bar, "day">) => days.map((d) => ({ day: d.day, ...of(d) }));
  const latest = days.findLast((day) => day.median_seconds !== null);
  const spent = (usd: "cost_usd" | "saved_usd", calls: "model_calls" | "saved_calls") => ({
    figure: dollars(total(usd)),
    note: counted(total(calls), "model call"),
    bars: bars((day) => ({
      value: total(usd) ? day[usd] : day[calls], // not every model has a known price
      words: `${dollars(day[usd])}, ${counted(day[calls], "call")}`,
    })),
  });
  return (
    <SimpleGrid cols={{ base: 1, md: 2 }}>
      <Chart
        title="Success"
        color="teal"
        figure={`${Math.floor((100 * total("completed")) / (total("runs") || 1))}%`}
        note={`of ${counted(total("runs"), "run")} completed`}
        bars={bars(({ runs, completed }) => ({
          value: runs,
          part: completed,
          words: `${completed} of ${runs}`,
        }))}
      />
      <Chart
        title="Time"
        color="blue"
        figure={duration(latest?.median_seconds ?? 0)}
        note={latest ? `the median on ${latest.day}` : ""}
        bars={bars(({ median_seconds: s }) => ({ value: s ?? 0, words: duration(s ?? 0) }))}
      />
      <Chart title="Cost" color="orange" {...spent("cost_usd", "model_calls")} />
      <Chart title="Saved by replay" color="violet" {...spent("saved_usd", "saved_calls")} />
    </SimpleGrid>
  );
}

const amount = (value: number) => value.toLocaleString(undefined, { maximumFractionDigits: 2 });

function Quotas() {
  const standing = api.useQuery("get", "/v1/quotas").data;
  if (!standing) return null;
  return (
    <Section title="Quotas">
      <Rows
        rows={Object.entries(standing.quotas).filter(([, limit]) => limit !== null)}
        id={([name]) => name}
        columns={{
          quota: ([name]) => inWords(name),
          used: ([name]) => name in standing.used && amount(standing.used[name]),
          limit: ([, limit]) => amount(limit ?? 0),
        }}
      />
    </Section>
  );
}

function Caps() {
  const caps = api.useQuery("get", "/v1/budget").data?.caps ?? [];
  if (!caps.length) return null;
  return (
    <Section title="Caps">
      <Rows
        rows={caps}
        id={(cap) => cap.scope + cap.measure}
        columns={{
          period: (cap) => inWords(cap.scope),
          measure: (cap) => inWords(cap.measure.replace("_usd", " in dollars")),
          used: (cap) => amount(cap.used),
          cap: (cap) => amount(cap.limit),
        }}
      />
    </Section>
  );
}

export default function UsagePage() {
  const [days, setDays] = useState(30);
  const usage = api.useQuery("get", "/v1/usage", { params: { query: { days } } });
  const period = (
    <SegmentedControl
      size="xs"
      aria-label="Period"
      value={String(days)}
      onChange={(value) => setDays(+value)}
      data={["7", "30", "90"].map((value) => ({ value, label: `${value} days` }))}
    />
  );
  return (
    <Page title="Usage" about="By day, in UTC." actions={period}>
      <Loaded query={usage} empty={<Empty icon={ChartColumn} title="Nothing ran in these days" />}>
        {(busy) => <Charts days={everyDay(busy, days)} />}
      </Loaded>
      <Caps />
      <Quotas />
    </Page>
  );
}
