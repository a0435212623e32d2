import { Button, Group, Text, TextInput } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useState } from "react";
import { api, refresh, type Schemas } from "@/api/client";
import type { Live } from "@/live/useLive";
import { toast } from "@/ui/toast";
import { addBlocks } from "../canvas/commands";
import { withCredential } from "../forms/ParameterKeys";
import { Ask } from "../forms/shortcuts";
import { asName, freeName, takenNames } from "../model/names";
import { type Editor, useEditor, useLocked } from "../store";

/** A block with the routine's goal, address and credentials replays it. */
function addRecording(
  editor: Editor,
  stem: string,
  { routine, credential_ids, steps }: Schemas["Taught"],
) {
  const parameter_keys: string[] = [];
  editor.edit((agent) =>
    credential_ids.reduce((before, id, at) => {
      const [after, key] = withCredential(before, id, at ? `${stem}${at + 1}` : stem);
      parameter_keys.push(key);
      return after;
    }, agent),
  );
  const { goal: navigation_goal, url } = routine;
  const block = { label: asName(navigation_goal), block_type: "navigation", url, navigation_goal };
  addBlocks(editor, [{ ...block, ...(parameter_keys.length && { parameter_keys }) }]);
  toast(`Recorded as a block:\n${steps.join("\n")}`);
  void refresh("/v1/credentials");
}

export function Recorder({ sessionId, live }: { sessionId: string; live: Live }) {
  const editor = useEditor();
  const locked = useLocked();
  const [asks, { open, close }] = useDisclosure();
  const [evidence, setEvidence] = useState<string>(); // set while it records
  const params = { path: { browser_session_id: sessionId } };
  const begin = api.useMutation("post", "/v1/browser_sessions/{browser_session_id}/teaching", {
    meta: { quiet: true },
    onSuccess: () => {
      close();
      setEvidence("");
      if (!live.isYours) live.send({ type: "take_over" });
    },
  });
  const forget = api.useMutation("delete", "/v1/browser_sessions/{browser_session_id}/teaching");
  const end = () => {
    forget.mutate({ params });
    setEvidence(undefined);
    live.send({ type: "hand_back" });
  };
  const finish = api.useMutation(
    "post",
    "/v1/browser_sessions/{browser_session_id}/teaching/save",
    {
      onSuccess: (taught) => {
        addRecording(editor, begin.variables?.body.credential_key ?? "login", taught);
        end();
      },
    },
  );
  const dot = <span className="recording-dot" data-on={evidence !== undefined} />;
  if (evidence !== undefined) {
    return (
      <Group gap={6} p={6} pl="sm" wrap="nowrap">
        {dot}
        <TextInput
          aria-label="Words on the page that prove success"
          placeholder="Words that prove success"
          size="xs"
          flex={1}
          value={evidence}
          onChange={(event) => setEvidence(event.target.value)}
        />
        <Button variant="default" onClick={end}>
          Discard
        </Button>
        <Button
          disabled={locked}
          loading={finish.isPending}
          onClick={() => finish.mutate({ params, body: { evidence: evidence.trim() || null } })}
        >
          Add as a block
        </Button>
      </Group>
    );
  }
  const hasPage = !!live.state?.url.startsWith("http");
  return (
    <Group gap={6} p={6} pl="sm" justify="space-between" wrap="nowrap">
      <Text size="xs" c="dimmed">
        {!hasPage
          ? "Take over, and go to the page to start from."
          : live.isYours
            ? "You have control. Runs wait until you hand back."
            : "Show a step once, and it replays with no model."}
      </Text>
      <Button
        variant="default"
        flex="none"
        leftSection={dot}
        disabled={!hasPage || locked}
        onClick={open}
      >
        Record
      </Button>
      {asks && (
        <Ask
          title="Record a block"
          label="What are you about to do?"
          verb="Start recording"
          request={begin}
          onSubmit={(goal) =>
            begin.mutate({
              params,
              body: {
                goal: goal.trim(),
                credential_key: freeName("login", takenNames(editor.get().draft.agent)),
              },
            })
          }
          onClose={close}
        />
      )}
    </Group>
  );
}
