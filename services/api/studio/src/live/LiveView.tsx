import "./live.css";
import { Button, Group, Modal, NativeSelect, Stack, Text, TextInput } from "@mantine/core";
import { ArrowLeft, RotateCw } from "lucide-react";
import { useState } from "react";
import { IconButton } from "@/ui/IconButton";
import type { Live } from "./useLive";

/** The live page, with take over and hand back. It fills a column's height. */
export function LiveView({ live }: { live: Live }) {
  const { state, send, isYours } = live;
  const [typed, setTyped] = useState<string>();
  const toPage = () => live.keys.current?.focus({ preventScroll: true });
  return (
    <>
      <Group gap={4} p={6} wrap="nowrap">
        {isYours && (
          <>
            <IconButton label="Back" icon={ArrowLeft} onClick={() => send({ type: "back" })} />
            <IconButton label="Reload" icon={RotateCw} onClick={() => send({ type: "reload" })} />
          </>
        )}
        <TextInput
          aria-label="Address"
          size="xs"
          flex={1}
          placeholder={isYours ? "Type an address" : ""}
          spellCheck={false}
          readOnly={!isYours}
          value={typed ?? (state?.url === "about:blank" ? "" : (state?.url ?? ""))}
          onChange={(event) => setTyped(event.target.value)}
          onBlur={() => setTyped(undefined)}
          onKeyDown={({ key }) => {
            const url = typed?.trim();
            if (key !== "Enter" || !url) return;
            send({ type: "navigate", url: url.includes("://") ? url : `https://${url}` });
            toPage();
          }}
        />
        {state && state.tabs.length > 1 && (
          <NativeSelect
            aria-label="Tab"
            size="xs"
            w={90}
            disabled={!isYours}
            value={state.tab}
            data={state.tabs.map((label, at) => ({ label, value: String(at + 1) }))}
            onChange={(event) => send({ type: "tab", number: Number(event.target.value) })}
          />
        )}
        <Button
          variant={isYours ? "filled" : "default"}
          disabled={!state || state.control === "other"}
          onClick={() => {
            send({ type: isYours ? "hand_back" : "take_over" });
            if (!isYours) toPage();
          }}
        >
          {isYours ? "Hand back" : state?.control === "other" ? "Someone has control" : "Take over"}
        </Button>
      </Group>
      <div className="live">
        <canvas
          ref={live.canvas}
          width={1280}
          height={720}
          role="img"
          aria-label="The browser's page"
          data-yours={isYours}
          hidden={!state}
        />
        <textarea
          ref={live.keys}
          aria-label="Type into the page. Shift and Escape leave it."
          tabIndex={isYours ? 0 : -1}
          autoCapitalize="off"
          autoComplete="off"
          spellCheck={false}
        />
        <dialog ref={live.picker} aria-label="The page asks" />
        {!state && (
          <Text size="sm" c="dimmed" role="status">
            Waiting for the browser…
          </Text>
        )}
      </div>
      {isYours && state?.dialog && (
        <PageDialog
          {...state.dialog}
          answer={(accept, text) => send({ type: "dialog", accept, text })}
        />
      )}
    </>
  );
}

type DialogProps = { kind: string; text: string; answer: (accept: boolean, text?: string) => void };

function PageDialog({ kind, text, answer }: DialogProps) {
  const [reply, setReply] = useState("");
  return (
    <Modal opened title="The page asks" onClose={() => answer(false)}>
      <Stack>
        <Text className="prose">{text}</Text>
        {kind === "prompt" && (
          <TextInput
            aria-label="Your answer"
            value={reply}
            onChange={(event) => setReply(event.target.value)}
          />
        )}
        <Group justify="flex-end" gap="xs">
          <Button variant="default" onClick={() => answer(false)}>
            Cancel
          </Button>
          <Button onClick={() => answer(true, reply)}>OK</Button>
        </Group>
      </Stack>
    </Modal>
  );
}
