import { List, Stack, Text } from "@mantine/core";
import { api } from "@/api/client";
import { inWords, when } from "@/ui/format";
import { Section } from "@/ui/Page";
import { RowLink, Rows } from "@/ui/Rows";
import { Loaded } from "@/ui/states";
import { ofSchedule, type Schedule, timingInWords } from "./timing";

export function ScheduleDetail({ schedule }: { schedule: Schedule }) {
  const path = "/v1/agents/{agent_id}/schedules/{schedule_id}";
  const reply = api.useQuery("get", path, ofSchedule(schedule));
  const firings = api.useQuery("get", `${path}/firings`, ofSchedule(schedule)).data ?? [];
  return (
    <Stack gap="xs">
      <Text size="sm">{timingInWords(schedule)}</Text>
      <Section title="Next runs, in your time">
        <Loaded query={reply}>
          {({ next_runs }) => (
            <List size="sm">
              {next_runs.map((at) => (
                <List.Item key={at}>{when(at)}</List.Item>
              ))}
              {!next_runs.length && <List.Item>None</List.Item>}
            </List>
          )}
        </Loaded>
      </Section>
      {firings.length > 0 && (
        <Section title="Latest firings">
          <Rows
            rows={firings}
            id={(firing) => firing.due_at}
            columns={{
              due: ({ due_at, run_id }) =>
                run_id ? <RowLink to={`/runs/${run_id}`}>{when(due_at)}</RowLink> : when(due_at),
              outcome: (firing) => firing.reason ?? inWords(firing.outcome),
            }}
          />
        </Section>
      )}
    </Stack>
  );
}
