import { TextInput } from "@mantine/core";
import { useState } from "react";
import { nameFault, renamed } from "../model/names";
import { useAgent, useEditor, useLocked } from "../store";

/** Renames a block or a parameter everywhere, once the new name is finished and free. */
export function NameInput({ label, name }: { label: string; name: string }) {
  const editor = useEditor();
  const agent = useAgent();
  const [typed, setTyped] = useState<string>();
  const fault = typed !== undefined && typed !== name && nameFault(typed, agent);
  function finish() {
    if (fault) return;
    setTyped(undefined);
    if (typed === undefined || typed === name) return;
    editor.edit((now) => renamed(now, new Map([[name, typed]])));
    if (editor.get().selected === name) editor.set({ selected: typed });
  }
  return (
    <TextInput
      aria-label={label}
      size="xs"
      flex={1}
      classNames={{ input: "name-input" }}
      spellCheck={false}
      readOnly={useLocked()}
      value={typed ?? name}
      error={fault}
      onChange={(event) => setTyped(event.target.value.replaceAll(" ", "_"))}
      onBlur={finish}
      onKeyDown={({ key }) => key === "Enter" && finish()}
    />
  );
}
