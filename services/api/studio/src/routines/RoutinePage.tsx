import { Alert, Button, Code, NativeSelect, Text } from "@mantine/core";
import { useState } from "react";
import { useParams } from "react-router";
import { api } from "@/api/client";
import { useCan } from "@/auth/me";
import { Page, Section } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { exportScript, type Routine, RoutineRows, tell } from "./RoutineRows";

const PATH = "/v1/routines/{routine_id}";

export default function RoutinePage() {
  const { routineId = "" } = useParams();
  const params = { path: { routine_id: routineId }, query: { page_size: 100 } };
  const versions = api.useQuery("get", `${PATH}/versions`, { params });
  const shown = (all: Routine[]) => {
    const routine = all.find((each) => each.routine_id === routineId) ?? all[0];
    return <Shown key={routineId} routine={routine} versions={all} />;
  };
  return <Loaded query={versions}>{shown}</Loaded>;
}

function Shown({ routine, versions }: { routine: Routine; versions: Routine[] }) {
  const canEdit = useCan();
  const path = { routine_id: routine.routine_id };
  const steps = api.useQuery("get", `${PATH}/steps`, { params: { path } });
  const others = versions.filter((each) => each !== routine);
  const isHeld = routine.status === "held";
  const actions = (
    <>
      <Button variant="default" onClick={() => exportScript(routine)}>
        Export a script
      </Button>
      {canEdit && isHeld && <Button onClick={() => tell("approve", routine)}>Approve</Button>}
    </>
  );
  return (
    <Page title={`Routine, version ${routine.version}`} about={routine.goal} actions={actions}>
      {isHeld && (
        <Alert color="orange" title="It waits for approval">
          {routine.held_because}
        </Alert>
      )}
      {routine.live_because && (
        <Alert title="It still asks the model">{routine.live_because}</Alert>
      )}
      <Section title="Steps">
        <Loaded query={steps}>
          {(lines) => (
            <Code block className="prose">
              {lines.join("\n")}
            </Code>
          )}
        </Loaded>
      </Section>
      {others.length > 0 && <Changes routine={routine} others={others} />}
      <Section title="Versions">
        <RoutineRows routines={versions} />
      </Section>
    </Page>
  );
}

function Changes({ routine, others }: { routine: Routine; others: Routine[] }) {
  const usual = others.find((each) => each.status === "active") ?? others[0];
  const [against, setAgainst] = useState(usual.routine_id);
  const params = { path: { routine_id: routine.routine_id }, query: { against } };
  const difference = api.useQuery("get", `${PATH}/diff`, { params });
  const choice = (
    <NativeSelect
      aria-label="Compare with"
      size="xs"
      value={against}
      onChange={(event) => setAgainst(event.currentTarget.value)}
      data={others.map((each) => ({
        value: each.routine_id,
        label: `From version ${each.version}`,
      }))}
    />
  );
  return (
    <Section title="Changes" actions={choice}>
      <Loaded query={difference}>
        {({ lines }) => (
          <Code block className="prose">
            {lines.map((line, index) => (
              // biome-ignore lint/suspicious/noArrayIndexKey: lines repeat, and never move
              <Text key={index} inherit span c={{ "+": "teal", "-": "red" }[line[0]]}>
                {`${line}\n`}
              </Text>
            ))}
            {!lines.length && "The steps are the same."}
          </Code>
        )}
      </Loaded>
    </Section>
  );
}
