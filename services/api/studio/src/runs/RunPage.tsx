import { Alert, Anchor, Badge, Box, Group, List, Stack, Tabs, Text } from "@mantine/core";
import { ShieldCheck } from "lucide-react";
import { Link, useParams } from "react-router";
import { counted, dollars, fileSize, inWords, took, when } from "@/ui/format";
import { Page } from "@/ui/Page";
import { Rows } from "@/ui/Rows";
import { StatusBadge } from "@/ui/StatusBadge";
import { Empty, Loaded } from "@/ui/states";
import { RunActions } from "./RunActions";
import { RunTimeline } from "./RunTimeline";
import { type Run, useRun } from "./useRun";
import { Value } from "./Value";

const MODES = { live: "Model-driven", replay: "Replayed", mixed: "Partly replayed" };

export default function RunPage() {
  const { runId = "" } = useParams();
  return <Loaded query={useRun(runId)}>{(run) => <Shown key={runId} run={run} />}</Loaded>;
}

function Shown({ run }: { run: Run }) {
  const files = run.downloaded_files;
  const given = Object.entries(run.run_request).filter(([, value]) => isSet(value));
  return (
    <Page title={run.title} about={<Facts run={run} />} actions={<RunActions run={run} />}>
      <Verdict run={run} />
      <Tabs defaultValue="steps" keepMounted={false}>
        <Tabs.List mb="sm">
          <Tabs.Tab value="steps">Steps</Tabs.Tab>
          <Tabs.Tab value="output">Output</Tabs.Tab>
          <Tabs.Tab value="files">Files{files.length > 0 && ` (${files.length})`}</Tabs.Tab>
          <Tabs.Tab value="request">Request</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="steps" h="max(460px, 100dvh - 290px)">
          <RunTimeline run={run} />
        </Tabs.Panel>
        <Tabs.Panel value="output">
          {run.untraced.length > 0 && (
            <Alert color="orange" mb="sm" title="Not found on the page, so check these">
              {run.untraced.join(", ")}
            </Alert>
          )}
          <Box style={{ overflowX: "auto" }}>
            {isSet(run.output) ? <Value value={run.output} /> : <Empty title="No output" />}
          </Box>
        </Tabs.Panel>
        <Tabs.Panel value="files">
          {files.length ? <Files files={files} /> : <Empty title="No files" />}
        </Tabs.Panel>
        <Tabs.Panel value="request">
          <Value value={{ run_id: run.run_id, ...Object.fromEntries(given) }} />
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}

function isSet(value: unknown): boolean {
  return ![undefined, "null", "{}", '""'].includes(JSON.stringify(value));
}

function Facts({ run }: { run: Run }) {
  const { model_calls = 0, cost_usd } = run.usage;
  const saved = run.savings.model_calls;
  const routine = run.learned_routine_id ?? run.routine_id;
  const facts = [
    when(run.created_at),
    took(run),
    counted(model_calls, "model call"),
    cost_usd && dollars(cost_usd),
    saved && `replay saved ${counted(saved, "call")}`,
  ];
  return (
    <Group gap="xs" mt={4}>
      <span role="status">
        <StatusBadge status={run.status} />
      </span>
      {run.mode && <Badge color="gray">{MODES[run.mode]}</Badge>}
      {facts.filter(Boolean).join(" · ")}
      {routine && (
        <Anchor component={Link} to={`/routines/${routine}`} inherit>
          Routine
        </Anchor>
      )}
      {run.rerun_of && (
        <Anchor component={Link} to={`/runs/${run.rerun_of}`} inherit>
          Earlier run
        </Anchor>
      )}
    </Group>
  );
}

function Verdict({ run }: { run: Run }) {
  const evidence = [...new Set(run.evidence.map(({ value }) => value))];
  return (
    <Stack gap="xs">
      {run.failure_reason && (
        <Alert color="red" title={inWords(run.failure_category ?? run.status)} className="prose">
          {run.failure_reason}
        </Alert>
      )}
      {evidence.length > 0 && (
        <Group gap={6} wrap="nowrap" c="teal">
          <ShieldCheck size={16} style={{ flex: "none" }} />
          <Text size="sm" lineClamp={2} title={evidence.join("\n")}>
            Confirmed by {evidence.map((value) => `“${value}”`).join(", ")}
          </Text>
        </Group>
      )}
      {run.live_steps.length > 0 && (
        <List size="sm" c="dimmed" aria-label="Why the model was asked">
          {[...new Set(run.live_steps)].slice(0, 3).map((reason) => (
            <List.Item key={reason}>{reason}</List.Item>
          ))}
        </List>
      )}
    </Stack>
  );
}

function Files({ files }: { files: Run["downloaded_files"] }) {
  return (
    <Rows
      rows={files}
      id={(file) => file.artifact_id}
      columns={{
        name: (file) => (
          <Anchor href={`/v1/artifacts/${file.artifact_id}/content`} download inherit>
            {file.filename}
          </Anchor>
        ),
        size: (file) => fileSize(file.file_size),
        "SHA-256": (file) => <span title={file.checksum}>{file.checksum.slice(0, 12)}</span>,
      }}
    />
  );
}
