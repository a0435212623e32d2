import { TextInput } from "@mantine/core";
import { useState } from "react";
import { InputFields, inputsOf, type Parameter } from "@/agents/InputFields";
import { api, body, http } from "@/api/client";
import { type Fields, Form } from "@/ui/Form";
import { Loaded } from "@/ui/states";
import { ScheduleDetail } from "./ScheduleDetail";
import { TimingFields, timingOf } from "./TimingFields";
import { ofSchedule, type Schedule } from "./timing";

const PATH = "/v1/agents/{agent_id}/schedules";

/** A dialog's content: `modals.open({ title, children: <ScheduleDialog agentId={id} /> })`. */
export function ScheduleDialog({ agentId, stored }: { agentId: string; stored?: Schedule }) {
  const params = { path: { agent_id: agentId } };
  const agent = api.useQuery("get", "/v1/agents/{agent_id}", { params });
  const [saved, setSaved] = useState<Schedule>();

  async function save(fields: Fields) {
    const timing = timingOf(fields);
    // An edit keeps an interval's rhythm, and what this form doesn't show.
    const first_fire_at = "interval_seconds" in timing ? stored?.first_fire_at : undefined;
    const kept = { first_fire_at, description: stored?.description, enabled: stored?.enabled };
    const request = { ...kept, ...timing, name: fields.name || null, parameters: inputsOf(fields) };
    const reply = stored
      ? http.PUT(`${PATH}/{schedule_id}`, { ...ofSchedule(stored), body: request })
      : http.POST(PATH, { params, body: request });
    setSaved((await body(reply)).schedule);
  }

  if (saved) return <ScheduleDetail schedule={saved} />;
  return (
    <Loaded query={agent}>
      {({ workflow_definition: { parameters } }) => (
        <Form verb="Save the schedule" save={save}>
          <TimingFields stored={stored} />
          <InputFields parameters={parameters as Parameter[]} values={stored?.parameters} />
          <TextInput label="Name" name="name" defaultValue={stored?.name ?? ""} />
        </Form>
      )}
    </Loaded>
  );
}
