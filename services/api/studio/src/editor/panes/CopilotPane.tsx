import { Alert, Button, Group, Loader, Stack, Text, Textarea } from "@mantine/core";
import { ArrowUp, Play, Sparkles, Square, SquarePen } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { IconButton } from "@/ui/IconButton";
import { Empty, Failed } from "@/ui/states";
import { type Agent, EMPTY } from "../model/agent";
import { tidy } from "../model/schema";
import { useEditor, useLocked } from "../store";
import { PaneFrame } from "./PaneFrame";
import { type Remark, useConversation, useCopilotCommands } from "./useConversation";

function Edit({ remark: { diff = [], text, before } }: { remark: Remark }) {
  const editor = useEditor();
  const count = (sign: string) => diff.filter((line) => line[0] === sign).length;
  const undo = () => editor.edit(() => tidy(editor.schema, (before as Agent) ?? EMPTY));
  const locked = useLocked();
  return (
    <details className="edit" open={diff.length <= 12}>
      <summary>
        {text || "Edited the draft"}{" "}
        <Text span inherit c="teal">
          +{count("+")}
        </Text>{" "}
        <Text span inherit c="red">
          −{count("-")}
        </Text>
      </summary>
      <pre>
        {diff.map((line, at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a diff never changes
          <div key={at} data-sign={line[0]}>
            {line}
          </div>
        ))}
      </pre>
      {!locked && (
        <Button variant="subtle" size="compact-xs" fz="xs" m={4} onClick={undo}>
          Undo back to before this
        </Button>
      )}
    </details>
  );
}

function Said({ remark }: { remark: Remark }) {
  const editor = useEditor();
  const { kind, text, run_id } = remark;
  if (kind === "edit") return <Edit remark={remark} />;
  if (kind === "error" || kind === "approval") {
    return (
      <Alert color={kind === "error" ? "red" : "yellow"} p="xs" className="prose" flex="none">
        {text}
      </Alert>
    );
  }
  if (kind === "result") {
    return (
      <details className="edit">
        <summary>{text.split("\n")[0]}</summary>
        <pre>{text}</pre>
      </details>
    );
  }
  if (kind === "test" && run_id) {
    const show = () => {
      editor.setBench({ runId: run_id });
      editor.show("Run");
    };
    return (
      <button type="button" className="tested prose" onClick={show}>
        <Play size={12} /> {text}
      </button>
    );
  }
  return (
    <Text size="sm" className={kind === "assistant" ? "prose" : "prose mine"}>
      {text}
    </Text>
  );
}

export function CopilotPane() {
  const editor = useEditor();
  const { query } = useConversation();
  const { say, approve, stop } = useCopilotCommands();
  const model = api.useQuery("get", "/v1/model");
  const [text, setText] = useState("");
  const { remarks = [], status = "idle" } = query.data ?? {};
  const submit = () =>
    text.trim() && !say.isPending && say.mutate(text, { onSuccess: () => setText("") });
  const anew = () => editor.setBench({ conversationId: null, appliedRemark: undefined });
  const tools = remarks.length > 0 && status === "idle" && (
    <IconButton label="New conversation" icon={SquarePen} onClick={anew} />
  );
  const button =
    status === "working" && !text ? (
      <IconButton label="Stop" icon={Square} variant="light" onClick={() => stop.mutate()} />
    ) : (
      <IconButton
        label="Send"
        icon={ArrowUp}
        variant="filled"
        color="indigo"
        disabled={!text.trim()}
        loading={say.isPending}
        onClick={submit}
      />
    );
  return (
    <PaneFrame name="Copilot" tools={tools}>
      {remarks.length ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <div className="scrolls remarks" role="log" aria-label="Conversation" tabIndex={0}>
          <Stack gap="xs" p="sm" mb="auto">
            {remarks.map((remark) => (
              <Said key={remark.remark_id} remark={remark} />
            ))}
            {status === "working" && (
              <Loader type="dots" size="sm" role="img" aria-label="Working" />
            )}
            {status === "needs_approval" && (
              <Group gap="xs">
                <Button loading={approve.isPending} onClick={() => approve.mutate()}>
                  Approve
                </Button>
                <Button variant="default" loading={stop.isPending} onClick={() => stop.mutate()}>
                  Decline
                </Button>
              </Group>
            )}
          </Stack>
        </div>
      ) : (
        <div className="scrolls">
          {query.error ? (
            <Failed error={query.error} retry={query.refetch} />
          ) : (
            <Empty icon={Sparkles} color="indigo" title="Describe the job">
              Name the site and what you want from it. The Copilot adds blocks, tests them and fixes
              what fails. It asks before it submits anything.
            </Empty>
          )}
        </div>
      )}
      {model.data?.models.length === 0 && (
        <Alert color="yellow" p="xs" mx="xs" flex="none">
          It needs a model.{" "}
          <Text component={Link} to="/" inherit c="inherit" td="underline">
            Set one on Home.
          </Text>
        </Alert>
      )}
      <Textarea
        aria-label="Message to the Copilot"
        placeholder="Ask for an agent, or a change"
        m="xs"
        autosize
        minRows={2}
        maxRows={8}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
          event.preventDefault();
          submit();
        }}
        rightSection={button}
        rightSectionWidth={40}
      />
    </PaneFrame>
  );
}
