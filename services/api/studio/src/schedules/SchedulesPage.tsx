import { Drawer, Switch, Text } from "@mantine/core";
import { modals } from "@mantine/modals";
import { CalendarClock } from "lucide-react";
import { useState } from "react";
import { api, http } from "@/api/client";
import { useCan } from "@/auth/me";
import { confirm } from "@/ui/confirm";
import { change } from "@/ui/Form";
import { inWords, when } from "@/ui/format";
import { Pager, SearchBox, steady, useListing } from "@/ui/listing";
import { Page } from "@/ui/Page";
import { RowLink, Rows } from "@/ui/Rows";
import { Empty, Loaded } from "@/ui/states";
import { ScheduleDetail } from "./ScheduleDetail";
import { ScheduleDialog } from "./ScheduleDialog";
import { ofSchedule, type Schedule, timingInWords } from "./timing";

const PATH = "/v1/agents/{agent_id}/schedules/{schedule_id}";

function toggle(schedule: Schedule) {
  const verb = schedule.enabled ? "disable" : "enable";
  return change(http.POST(`${PATH}/${verb}`, ofSchedule(schedule)));
}

function edit(stored: Schedule) {
  const children = <ScheduleDialog agentId={stored.workflow_permanent_id} stored={stored} />;
  modals.open({ title: "Edit the schedule", children });
}

function remove(schedule: Schedule) {
  confirm("Delete the schedule?", "Its runs stay.", "Delete", () =>
    change(http.DELETE(PATH, ofSchedule(schedule))),
  );
}

function LastFiring({ last_firing: last }: Schedule) {
  if (!last) return null;
  if (last.run_id) return <RowLink to={`/runs/${last.run_id}`}>{when(last.due_at)}</RowLink>;
  return (
    <Text inherit c="red">
      {last.reason ?? inWords(last.outcome)}
    </Text>
  );
}

export default function SchedulesPage() {
  const [listing, canEdit] = [useListing(), useCan()];
  const [shown, show] = useState<Schedule>();
  const query = { ...listing.paging, search: listing.search };
  const all = api.useQuery("get", "/v1/schedules", { params: { query } }, steady);
  const empty = (
    <Empty icon={CalendarClock} title="No schedules">
      Open an agent and choose Schedule.
    </Empty>
  );
  return (
    <Page title="Schedules">
      <SearchBox listing={listing} label="Search schedules" />
      <Loaded query={{ ...all, data: all.data?.schedules }} empty={empty}>
        {(rows) => (
          <Rows
            rows={rows}
            id={(row) => row.workflow_schedule_id}
            columns={{
              on: (row) => (
                <Switch
                  aria-label="On"
                  checked={row.enabled}
                  disabled={!canEdit}
                  onChange={() => toggle(row)}
                />
              ),
              agent: (row) => (
                <RowLink to={`/agents/${row.workflow_permanent_id}`}>
                  {[row.workflow_title, row.name].filter(Boolean).join(": ")}
                </RowLink>
              ),
              when: timingInWords,
              next: (row) => when(row.next_run),
              last: LastFiring,
            }}
            actions={(row) => ({
              "Next and past runs": () => show(row),
              Edit: canEdit && (() => edit(row)),
              Delete: canEdit && (() => remove(row)),
            })}
          />
        )}
      </Loaded>
      <Pager listing={listing} shown={all.data?.schedules.length} />
      <Drawer opened={!!shown} onClose={() => show(undefined)} title="Schedule">
        {shown && <ScheduleDetail schedule={shown} />}
      </Drawer>
    </Page>
  );
}
