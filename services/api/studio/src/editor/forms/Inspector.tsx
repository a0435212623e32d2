import { Button, Group, Stack, Text } from "@mantine/core";
import { Play, X } from "lucide-react";
import { IconButton } from "@/ui/IconButton";
import { BlockIcon } from "../canvas/nodes";
import { allBlocks } from "../model/agent";
import { lookOf } from "../model/catalog";
import { askAndStart } from "../running";
import { useAgent, useEditor, useEditorState, useLocked } from "../store";
import { Branches } from "./Branches";
import { Fields } from "./Fields";
import { NameInput } from "./NameInput";
import { Prose } from "./Prose";
import { ImportCurl } from "./shortcuts";
import { isAdvanced } from "./wording";

const ON_THE_CANVAS = ["label", "next_block_label", "loop_blocks", "branch_conditions"];

/** The selected block's form. */
export function Inspector() {
  const editor = useEditor();
  const locked = useLocked();
  const selected = useEditorState((state) => state.selected);
  const isStarting = useEditorState((state) => state.busy === "starting");
  const placed = allBlocks(useAgent()).find(({ block }) => block.label === selected);
  if (!placed) return null;
  const { block, path, loops } = placed;
  const { label, block_type: type } = block;
  const schema = editor.blockSchemas.get(type) ?? {};
  const { name, about, group } = lookOf(type, schema);
  const takesCredentials = ["login", "navigation", "file_download", "code"].includes(type);
  const folds = (field: string) =>
    isAdvanced(field) ||
    (field === "parameter_keys" && !takesCredentials) ||
    (group === "Browser" && field.endsWith("_criterion"));
  return (
    <aside className="inspector" aria-label="Block" key={path.join()}>
      <Group gap={6} p="sm" pb={6} wrap="nowrap" align="flex-start">
        <BlockIcon type={type} />
        <NameInput key={label} label="Label" name={label} />
        <IconButton
          label="Close the block"
          icon={X}
          onClick={() => editor.set({ selected: undefined })}
        />
      </Group>
      <Stack gap="sm" p="sm" pt={0} className="scrolls" tabIndex={0}>
        <Text size="xs" c="dimmed">
          <b>{name}.</b> <Prose text={about} />
        </Text>
        {!locked && (
          <Group gap={6}>
            <Button
              variant="default"
              leftSection={<Play size={13} />}
              loading={isStarting}
              onClick={() => {
                const outermost = loops[0]?.label ?? label;
                askAndStart(editor, { first: outermost, last: outermost });
              }}
            >
              {loops.length ? "Run its loop" : "Run this block"}
            </Button>
            {type === "http_request" && <ImportCurl path={path} />}
          </Group>
        )}
        {block.branch_conditions && <Branches block={block} path={path} />}
        <Fields
          key={label}
          schema={schema}
          path={path}
          omit={ON_THE_CANVAS}
          folds={folds}
          owns={(fault) => fault.label === label && !fault.place.endsWith(".criteria.expression")}
        />
      </Stack>
    </aside>
  );
}
