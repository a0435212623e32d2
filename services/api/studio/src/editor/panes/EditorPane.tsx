import { Button, Menu, SegmentedControl, Text } from "@mantine/core";
import { CircleAlert, Plus, Redo2, TriangleAlert, Undo2 } from "lucide-react";
import { IconButton } from "@/ui/IconButton";
import { Canvas } from "../canvas/Canvas";
import { Inspector } from "../forms/Inspector";
import { slotAfter } from "../model/edits";
import { goToFault } from "../saving";
import { type State, useEditor, useEditorState, useLocked } from "../store";
import { PaneFrame } from "./PaneFrame";
import { YamlView } from "./YamlView";

function Faults() {
  const editor = useEditor();
  const faults = useEditorState((state) => state.faults);
  if (!faults.length) return null;
  const serious = faults.filter((fault) => !fault.isWarning).length;
  const count = serious || faults.length;
  return (
    <Menu width={420}>
      <Menu.Target>
        <Button
          variant="light"
          size="compact-xs"
          color={serious ? "red" : "yellow"}
          leftSection={serious ? <CircleAlert size={13} /> : <TriangleAlert size={13} />}
        >
          {count} {serious ? "fault" : "warning"}
          {count > 1 && "s"}
        </Button>
      </Menu.Target>
      <Menu.Dropdown mah="60vh" style={{ overflowY: "auto" }}>
        {faults.map((fault) => (
          <Menu.Item key={fault.place + fault.message} onClick={() => goToFault(editor, fault)}>
            <Text size="xs" c="dimmed">
              {fault.label ?? fault.place}
              {fault.line && `, line ${fault.line}`}
            </Text>
            <span className="prose">{fault.message}</span>
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

function Tools() {
  const editor = useEditor();
  const view = useEditorState((state) => state.view);
  const isUnreadable = useEditorState((state) => !!state.draft.unreadable);
  const canUndo = useEditorState((state) => state.past.length > 0);
  const canRedo = useEditorState((state) => state.future.length > 0);
  const add = () =>
    editor.set({ adding: slotAfter(editor.get().draft.agent, editor.get().selected) });
  const locked = useLocked();
  return (
    <>
      <Faults />
      {locked && editor.canEdit && (
        <Text size="xs" c="dimmed">
          The Copilot has the draft.
        </Text>
      )}
      {!locked && (
        <>
          {view === "Canvas" && <IconButton label="Add a block" icon={Plus} onClick={add} />}
          <IconButton label="Undo" icon={Undo2} disabled={!canUndo} onClick={editor.undo} />
          <IconButton label="Redo" icon={Redo2} disabled={!canRedo} onClick={editor.redo} />
        </>
      )}
      <SegmentedControl
        size="xs"
        aria-label="View"
        value={view}
        data={[{ value: "Canvas", label: "Canvas", disabled: isUnreadable }, "YAML"]}
        onChange={(now) => editor.set({ view: now as State["view"] })}
      />
    </>
  );
}

export function EditorPane() {
  const view = useEditorState((state) => state.view);
  return (
    <PaneFrame name="Editor" tools={<Tools />}>
      {view === "YAML" ? (
        <YamlView />
      ) : (
        <div className="workbench">
          <Canvas />
          <Inspector />
        </div>
      )}
    </PaneFrame>
  );
}
