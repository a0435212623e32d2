import { Combobox, Group, Modal, Text, TextInput, useCombobox } from "@mantine/core";
import { Search } from "lucide-react";
import { useEffect, useState } from "react";
import { Prose } from "../forms/Prose";
import { GROUPS, lookOf, newBlock } from "../model/catalog";
import { useEditor, useEditorState } from "../store";
import { addBlocks } from "./commands";
import { BlockIcon } from "./nodes";

export function Palette() {
  const editor = useEditor();
  const opened = useEditorState((state) => !!state.adding);
  return (
    <Modal
      opened={opened}
      onClose={() => editor.set({ adding: undefined })}
      title="Add a block"
      size="lg"
    >
      <Choices />
    </Modal>
  );
}

function Choices() {
  const editor = useEditor();
  const [search, setSearch] = useState("");
  const combobox = useCombobox({ opened: true });
  const words = search.trim().toLowerCase();
  const known = GROUPS.flatMap(({ icons }) => Object.keys(icons));
  const rank = (name: string) =>
    name.toLowerCase().startsWith(words) ? 0 : name.toLowerCase().includes(words) ? 1 : 2;
  const found = [...new Set([...known, ...editor.blockSchemas.keys()])]
    .map((type) => ({ type, ...lookOf(type, editor.blockSchemas.get(type)) }))
    .filter(({ type, name, about }) => `${type} ${name} ${about}`.toLowerCase().includes(words))
    .sort((one, other) => rank(one.name) - rank(other.name));
  const { selectFirstOption } = combobox;
  useEffect(() => {
    if (words) selectFirstOption();
  }, [words, selectFirstOption]);

  function add(type: string) {
    const { adding } = editor.get();
    if (adding) addBlocks(editor, [newBlock(type, editor.blockSchemas.get(type))], adding);
  }
  return (
    <Combobox store={combobox} onOptionSubmit={add}>
      <Combobox.EventsTarget>
        <TextInput
          data-autofocus
          aria-label="Search blocks"
          placeholder="Search blocks"
          leftSection={<Search size={14} />}
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      </Combobox.EventsTarget>
      <Combobox.Options className="palette" aria-label="Blocks" tabIndex={0}>
        {found.map(({ type, name, about, group }) => (
          <Combobox.Option key={type} value={type}>
            <Group wrap="nowrap" gap="sm">
              <BlockIcon type={type} />
              <div style={{ flex: 1, minWidth: 0 }}>
                <Text size="sm" fw={600}>
                  {name}
                </Text>
                <Text size="xs" c="dimmed" truncate>
                  <Prose text={about} />
                </Text>
              </div>
              <Text size="xs" c="dimmed">
                {group}
              </Text>
            </Group>
          </Combobox.Option>
        ))}
      </Combobox.Options>
      {!found.length && (
        <Text size="sm" c="dimmed" ta="center">
          No block matches that.
        </Text>
      )}
    </Combobox>
  );
}
