/** Ways to fill in a field without typing it. */

import { Button, Menu, Modal, Stack, Textarea } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { Sparkles, SquareTerminal } from "lucide-react";
import { useState } from "react";
import { api, type Schemas, send } from "@/api/client";
import { parseJson } from "@/api/json";
import { messageOf, toastError } from "@/ui/toast";
import { type Block, type Fields, isObject, type Path, valueAt, withValue } from "../model/agent";
import { useEditor } from "../store";

const SMALL = { variant: "subtle", size: "compact-xs", fz: "xs" };
const OF_THE_REQUEST = ["method", "url", "headers", "body", "files"];
const HEADERS = [
  ["Content-Type", "application/json"],
  ["Content-Type", "application/x-www-form-urlencoded"],
  ["Accept", "application/json"],
  ["Authorization", "Bearer "],
  ["X-API-Key", ""],
  ["User-Agent", "Gofer"],
];

type AskProps = {
  title: string;
  label: string;
  verb: string;
  initial?: string;
  request: { isPending: boolean; error: unknown };
  onSubmit: (text: string) => void;
  onClose: () => void;
};

/** A dialog that asks for one text, and shows how its request fares. */
export function Ask({ title, label, verb, initial = "", request, onSubmit, onClose }: AskProps) {
  const [text, setText] = useState(initial);
  return (
    <Modal opened title={title} onClose={onClose} size="lg">
      <Stack align="stretch">
        <Textarea
          label={label}
          data-autofocus
          rows={5}
          value={text}
          onChange={(event) => setText(event.target.value)}
          error={!!request.error && messageOf(request.error)}
        />
        <Button
          ml="auto"
          disabled={!text.trim()}
          loading={request.isPending}
          onClick={() => onSubmit(text)}
        >
          {verb}
        </Button>
      </Stack>
    </Modal>
  );
}

export function GenerateSchema({ path }: { path: Path }) {
  const editor = useEditor();
  const [opened, { open, close }] = useDisclosure();
  const generate = api.useMutation("post", "/v1/schemas/generate", { meta: { quiet: true } });
  const block = valueAt(editor.get().draft.agent, path.slice(0, -1)) as Fields;
  function submit(goal: string) {
    const current_schema = valueAt(editor.get().draft.agent, path);
    generate.mutate(
      { body: { goal, current_schema, model: block.model as Schemas["SchemaRequest"]["model"] } },
      {
        onSuccess: ({ data_schema }) => {
          editor.setValue(path, data_schema);
          close();
        },
      },
    );
  }
  return (
    <>
      <Button {...SMALL} leftSection={<Sparkles size={12} />} onClick={open}>
        Generate with AI
      </Button>
      {opened && (
        <Ask
          title="Generate a schema"
          label="Describe the data, or a change to the schema"
          verb="Generate"
          initial={String(block.data_extraction_goal ?? block.prompt ?? "")}
          request={generate}
          onSubmit={submit}
          onClose={close}
        />
      )}
    </>
  );
}

async function readCurl(command: string): Promise<Schemas["ImportedCurl"]> {
  const headers = { "content-type": "application/json" };
  const reply = await send("/v1/curl/import", {
    method: "POST",
    headers,
    body: JSON.stringify({ command }),
  });
  return parseJson(await reply.text());
}

export function ImportCurl({ path }: { path: Path }) {
  const editor = useEditor();
  const [opened, { open, close }] = useDisclosure();
  const reading = useMutation({ mutationFn: readCurl, meta: { quiet: true } });
  function apply({ block, warnings }: Schemas["ImportedCurl"]) {
    editor.edit((agent) => {
      const kept = Object.entries(valueAt(agent, path) as Block).filter(
        ([name]) => !OF_THE_REQUEST.includes(name),
      );
      return withValue(agent, path, { ...Object.fromEntries(kept), ...block });
    });
    warnings.forEach(toastError);
    close();
  }
  return (
    <>
      <Button variant="default" leftSection={<SquareTerminal size={14} />} onClick={open}>
        Import cURL
      </Button>
      {opened && (
        <Ask
          title="Import cURL"
          label="The command"
          verb="Import"
          request={reading}
          onSubmit={(command) => reading.mutate(command, { onSuccess: apply })}
          onClose={close}
        />
      )}
    </>
  );
}

export function QuickHeaders({ path }: { path: Path }) {
  const editor = useEditor();
  function add(name: string, value: string) {
    const now = valueAt(editor.get().draft.agent, path);
    const others = Object.entries(isObject(now) ? now : {}).filter(
      ([each]) => each.toLowerCase() !== name.toLowerCase(),
    );
    editor.setValue(path, Object.fromEntries([...others, [name, value]]));
  }
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <Button {...SMALL}>Quick headers</Button>
      </Menu.Target>
      <Menu.Dropdown>
        {HEADERS.map(([name, value]) => (
          <Menu.Item key={name + value} onClick={() => add(name, value)}>
            {name}: {value}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}
