import { yaml } from "@codemirror/lang-yaml";
import { unifiedMergeView } from "@codemirror/merge";
import { Button, Group, NativeSelect, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api } from "@/api/client";
import { when } from "@/ui/format";
import { Empty, Loaded } from "@/ui/states";
import { toast } from "@/ui/toast";
import { Code } from "./Code";
import type { Agent } from "./model/agent";
import { toYaml } from "./model/yaml";
import { loadLatest, loadVersion, save } from "./saving";
import { useAgent, useEditor, useEditorState, useLocked } from "./store";

const DRAFT = 0;

function Diff({ from, to }: { from: Agent; to: Agent }) {
  const [original, text] = [from, to].map(toYaml);
  if (original === text) return <Empty title="They are the same" />;
  const merge = unifiedMergeView({ original, mergeControls: false, collapseUnchanged: {} });
  return (
    <Code
      key={original + text}
      label="Differences"
      value={text}
      extensions={[yaml(), merge]}
      className="field mono diff"
    />
  );
}

export function Versions({ agentId }: { agentId: string }) {
  const editor = useEditor();
  const draft = useAgent();
  const locked = useLocked();
  const [from, setFrom] = useState(() => Math.max(editor.get().version - 1, 1));
  const [to, setTo] = useState(DRAFT);
  const versions = api.useQuery("get", "/v1/agents/{agent_id}/versions", {
    params: { path: { agent_id: agentId } },
  });
  const pair = useQuery({
    queryKey: ["versions", agentId, from, to],
    queryFn: () =>
      Promise.all([from, to || from].map((each) => loadVersion(editor.schema, agentId, each))),
  });
  const data = (versions.data ?? []).map(({ version, created_at }) => ({
    value: String(version),
    label: `Version ${version} · ${when(created_at)}`,
  }));
  function restore(agent: Agent) {
    editor.edit(() => agent);
    editor.closeDialog();
    toast(`Version ${from} is now your draft. Save it to make it the latest.`);
  }
  return (
    <Stack>
      <Group align="flex-end" gap="xs">
        <NativeSelect
          label="From"
          size="xs"
          data={data}
          value={from}
          onChange={(event) => setFrom(Number(event.target.value))}
        />
        <NativeSelect
          label="To"
          size="xs"
          data={[{ value: String(DRAFT), label: "The draft" }, ...data]}
          value={to}
          onChange={(event) => setTo(Number(event.target.value))}
        />
        {!locked && (
          <Button
            ml="auto"
            disabled={!pair.data}
            onClick={() => pair.data && restore(pair.data[0])}
          >
            Restore version {from}
          </Button>
        )}
      </Group>
      <Loaded query={pair}>
        {([one, other]) => <Diff from={one} to={to === DRAFT ? draft : other} />}
      </Loaded>
    </Stack>
  );
}

export function Conflict({ agentId }: { agentId: string }) {
  const editor = useEditor();
  const draft = useAgent();
  const opened = useEditorState((state) => state.version);
  const latest = useQuery({
    queryKey: ["latest", agentId],
    queryFn: () => loadLatest(editor.schema, agentId),
    gcTime: 0,
  });
  return (
    <Loaded query={latest}>
      {(theirs) => (
        <Stack>
          <Text size="sm">
            Version {theirs.version} was saved after you opened version {opened}. Nothing is lost:
            this is what your draft would change in it.
          </Text>
          <Diff from={theirs.saved} to={draft} />
          <Group justify="flex-end" gap="xs">
            <Button
              variant="default"
              onClick={() => {
                editor.set({ ...theirs, dialog: undefined });
                editor.edit(() => theirs.saved);
              }}
            >
              Take theirs
            </Button>
            <Button
              onClick={() => {
                editor.closeDialog();
                void save(editor, theirs.version);
              }}
            >
              Save mine as version {theirs.version + 1}
            </Button>
          </Group>
        </Stack>
      )}
    </Loaded>
  );
}
