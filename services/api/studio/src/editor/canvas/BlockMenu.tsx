import { ActionIcon, Menu, Text } from "@mantine/core";
import {
  ArrowDown,
  ArrowUp,
  CopyPlus,
  Ellipsis,
  FastForward,
  type LucideIcon,
  Play,
  Trash2,
} from "lucide-react";
import { askAndStart } from "../running";
import { useEditor } from "../store";
import { deleteBlock, duplicate, moveBlock } from "./commands";

export function BlockMenu({ label, inLoop }: { label: string; inLoop: boolean }) {
  const editor = useEditor();
  const item = (name: string, Icon: LucideIcon, onClick: () => void, keys?: string) => (
    <Menu.Item
      leftSection={<Icon size={14} />}
      rightSection={
        <Text size="xs" c="dimmed" aria-hidden>
          {keys}
        </Text>
      }
      onClick={onClick}
    >
      {name}
    </Menu.Item>
  );
  return (
    <Menu position="bottom-end" width={220}>
      <Menu.Target>
        <ActionIcon
          variant="subtle"
          color="gray"
          size="sm"
          aria-label={`Actions for ${label}`}
          className="nodrag nopan card-menu"
        >
          <Ellipsis size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>
        {!inLoop && (
          <>
            {item("Run this block", Play, () => askAndStart(editor, { first: label, last: label }))}
            {item("Run from here", FastForward, () => askAndStart(editor, { first: label }))}
            <Menu.Divider />
          </>
        )}
        {item("Move up", ArrowUp, () => moveBlock(editor, label, -1), "Alt ↑")}
        {item("Move down", ArrowDown, () => moveBlock(editor, label, 1), "Alt ↓")}
        {item("Duplicate", CopyPlus, () => duplicate(editor, label), "Ctrl D")}
        {item("Delete", Trash2, () => deleteBlock(editor, label), "Del")}
      </Menu.Dropdown>
    </Menu>
  );
}
