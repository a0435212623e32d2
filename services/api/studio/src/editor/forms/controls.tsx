/** The inputs that a field can have. Each is given its value, and reports undefined for none. */

import { json } from "@codemirror/lang-json";
import { python } from "@codemirror/lang-python";
import { EditorState, Prec } from "@codemirror/state";
import { keymap } from "@codemirror/view";
import { Button, Group, Select, Stack, Text, TextInput } from "@mantine/core";
import { Plus, X } from "lucide-react";
import { useState } from "react";
import { useAgentChoices, useCredentialChoices } from "@/api/choices";
import { parseJson } from "@/api/json";
import { IconButton } from "@/ui/IconButton";
import { Code } from "../Code";
import { isObject, type Path, same } from "../model/agent";
import { useEditor, useLocked } from "../store";
import { completer } from "./variables";
import { isLong } from "./wording";

export type Control = {
  label: string;
  path: Path;
  value: unknown;
  onChange: (value: unknown) => void;
  hint?: string;
  invalid?: boolean;
};

const ONE_LINE = [
  Prec.high(keymap.of([{ key: "Enter", run: () => true }])),
  EditorState.tabSize.of(2),
];

/** Keeps what was typed, such as half a row, for as long as it stands for `value`. */
function useTyped<T>(
  { value, onChange }: Control,
  show: (value: unknown) => T,
  read: (typed: T) => unknown,
) {
  const [typed, setTyped] = useState<T>();
  const shown = typed !== undefined && same(read(typed), value ?? undefined) ? typed : show(value);
  function type(now: T) {
    setTyped(now);
    onChange(read(now));
  }
  return [shown, type] as const;
}

export function Template({ label, path, value, onChange, hint, invalid }: Control) {
  const editor = useEditor();
  const name = String(path.at(-1));
  const isCode = name === "code";
  return (
    <Code
      label={label}
      value={String(value ?? "")}
      onChange={useLocked() ? undefined : (text) => onChange(text || undefined)}
      complete={completer(
        () => editor.get().draft.agent,
        path,
        isCode || name === "loop_variable_reference",
      )}
      extensions={isCode ? python() : isLong(name) ? [] : ONE_LINE}
      className={
        isCode
          ? "field mono long"
          : isLong(name) && !name.endsWith("criterion")
            ? "field long"
            : "field"
      }
      hint={hint}
      invalid={invalid}
    />
  );
}

function readJson(text: string): unknown {
  try {
    return parseJson(text) ?? undefined;
  } catch {
    return text.trim() ? text : undefined;
  }
}

function showJson(value: unknown): string {
  if (value == null) return "";
  return typeof value === "string" && readJson(value) === value
    ? value
    : JSON.stringify(value, null, 2);
}

export function JsonOrText(control: Control) {
  const editor = useEditor();
  const [text, type] = useTyped(control, showJson, readJson);
  const looksLikeJson = typeof control.value === "string" && /^\s*(\[|\{(?![{%]))/.test(text);
  return (
    <>
      <Code
        label={control.label}
        value={text}
        onChange={useLocked() ? undefined : type}
        complete={completer(() => editor.get().draft.agent, control.path)}
        extensions={json()}
        className="field mono"
        hint="JSON, or text"
        invalid={control.invalid}
      />
      {looksLikeJson && (
        <Text size="xs" c="yellow" mt={4}>
          This is not valid JSON, so it counts as text.
        </Text>
      )}
    </>
  );
}

export function AddButton({ children, onClick }: { children: string; onClick: () => void }) {
  if (useLocked()) return null;
  return (
    <Button
      variant="subtle"
      size="compact-xs"
      fz="xs"
      w="fit-content"
      leftSection={<Plus size={12} />}
      onClick={onClick}
    >
      {children}
    </Button>
  );
}

export function RemoveButton({ what, onClick }: { what: string; onClick: () => void }) {
  return useLocked() ? null : <IconButton label={`Remove ${what}`} icon={X} onClick={onClick} />;
}

type Row = [name: string, text: string];

/** A list of texts or, if `named`, names with a text for each. */
export function Rows({ named, ...control }: Control & { named: boolean }) {
  const locked = useLocked();
  const [rows, type] = useTyped<Row[]>(
    control,
    (value) => {
      if (named)
        return isObject(value)
          ? Object.entries(value).map(([name, text]) => [name, String(text)])
          : [];
      return [value ?? []].flat().map((text) => ["", String(text)]);
    },
    (typed) => {
      const filled = typed.filter(([name, text]) => (named ? name : text));
      if (!filled.length) return undefined;
      return named ? Object.fromEntries(filled) : filled.map(([, text]) => text);
    },
  );
  return (
    <Stack gap={4}>
      {rows.map(([name, text], at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a row has nothing else that stays the same
        <Group key={at} gap={4} wrap="nowrap" align="flex-start">
          {named && (
            <TextInput
              aria-label={`${control.label}: name ${at + 1}`}
              placeholder="Name"
              size="xs"
              w={112}
              readOnly={locked}
              value={name}
              error={name && rows.findLastIndex(([other]) => other === name) > at && "Given twice"}
              onChange={(event) => type(rows.with(at, [event.target.value, text]))}
            />
          )}
          <Template
            label={`${control.label}: value ${at + 1}`}
            path={[...control.path, at]}
            value={text}
            onChange={(now) => type(rows.with(at, [name, String(now ?? "")]))}
          />
          <RemoveButton what={`row ${at + 1}`} onClick={() => type(rows.toSpliced(at, 1))} />
        </Group>
      ))}
      <AddButton onClick={() => type([...rows, ["", ""]])}>Add</AddButton>
    </Stack>
  );
}

export type Option = { value: string; label: string };

/** With `orTemplate`, typing `{{ … }}` gives one more choice. */
export function Choice({
  label,
  value,
  onChange,
  hint,
  invalid,
  options,
  orTemplate,
}: Control & { options: Option[]; orTemplate?: boolean }) {
  const [search, setSearch] = useState("");
  const extra = [value, orTemplate && search.includes("{{") && search].filter(Boolean).map(String);
  const unlisted = [...new Set(extra)].filter(
    (each) => !options.some((option) => option.value === each),
  );
  return (
    <Select
      aria-label={label}
      size="xs"
      data={[...options, ...unlisted]}
      value={value == null ? null : String(value)}
      onChange={(now) => onChange(now ?? undefined)}
      searchable={orTemplate}
      onSearchChange={setSearch}
      placeholder={hint || "Choose"}
      nothingFoundMessage="Nothing to choose from"
      error={invalid}
      readOnly={useLocked()}
    />
  );
}

export function CredentialChoice(control: Control) {
  return <Choice {...control} options={useCredentialChoices()} orTemplate />;
}

export function AgentChoice(control: Control) {
  return <Choice {...control} options={useAgentChoices()} orTemplate />;
}
