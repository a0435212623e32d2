import { Badge, Button, Group, TextInput, VisuallyHidden } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import {
  AppWindow,
  CalendarClock,
  History,
  ListChecks,
  type LucideIcon,
  Play,
  Settings2,
  Sparkles,
  TextCursorInput,
  Undo,
  Workflow,
} from "lucide-react";
import { IconButton } from "@/ui/IconButton";
import { parametersOf } from "./model/agent";
import { askAndStart } from "./running";
import { save } from "./saving";
import { isDirty, type Pane, useEditor, useEditorState, useLocked } from "./store";

const PANES: [Pane, LucideIcon][] = [
  ["Copilot", Sparkles],
  ["Editor", Workflow],
  ["Browser", AppWindow],
  ["Run", ListChecks],
];

function PaneToggles() {
  const editor = useEditor();
  const panes = useEditorState((state) => state.panes);
  return (
    <Group gap={2} wrap="nowrap" mx="auto" role="group" aria-label="Panes">
      {PANES.map(([pane, Icon]) => {
        const isShown = panes.includes(pane);
        const toggled = isShown ? panes.filter((each) => each !== pane) : [...panes, pane];
        return (
          <Button
            key={pane}
            aria-label={`${pane} pane`}
            aria-pressed={isShown}
            variant={isShown ? "light" : "subtle"}
            color="gray"
            px={8}
            className="pane-toggle"
            onClick={() => toggled.length && editor.set({ panes: toggled })}
          >
            <Icon size={14} />
            <span>{pane}</span>
          </Button>
        );
      })}
    </Group>
  );
}

export function Bar() {
  const editor = useEditor();
  const locked = useLocked();
  const title = useEditorState((state) => state.draft.agent.title);
  const inputs = useEditorState((state) => parametersOf(state.draft.agent).length);
  const isEmpty = useEditorState((state) => !state.draft.agent.workflow_definition.blocks.length);
  const isUnreadable = useEditorState((state) => !!state.draft.unreadable);
  const version = useEditorState((state) => state.version);
  const busy = useEditorState((state) => state.busy);
  const dirty = useEditorState(isDirty);
  useDocumentTitle(`${title} · Gofer`);

  async function schedule() {
    if ((version && !dirty) || (await save(editor))) editor.set({ dialog: "schedule" });
  }
  return (
    <header className="bar">
      <VisuallyHidden component="h1">{title}</VisuallyHidden>
      <TextInput
        aria-label="Title"
        size="xs"
        classNames={{ input: "name-input title" }}
        readOnly={locked || isUnreadable}
        value={title ?? ""}
        onChange={(event) => editor.setValue(["title"], event.target.value)}
      />
      <Badge color={dirty ? "yellow" : "gray"} flex="none" role="status">
        {dirty ? "Unsaved changes" : version ? `Version ${version}` : "Not saved yet"}
      </Badge>
      {dirty && !locked && (
        <IconButton label="Discard changes" icon={Undo} onClick={() => editor.discard()} />
      )}
      <Group flex={1}>{editor.canEdit && <PaneToggles />}</Group>
      {version > 0 && (
        <IconButton
          label="Versions"
          icon={History}
          onClick={() => editor.set({ dialog: "versions" })}
        />
      )}
      <IconButton
        label="Settings"
        icon={Settings2}
        disabled={isUnreadable}
        onClick={() => editor.set({ dialog: "settings" })}
      />
      <Button
        variant="default"
        leftSection={<TextCursorInput size={14} />}
        disabled={isUnreadable}
        onClick={() => editor.set({ dialog: "inputs" })}
      >
        Inputs{inputs ? ` · ${inputs}` : ""}
      </Button>
      {editor.canEdit && (
        <>
          <Button
            variant="default"
            leftSection={<CalendarClock size={14} />}
            disabled={isEmpty}
            onClick={schedule}
          >
            Schedule
          </Button>
          <Button
            variant="default"
            disabled={!dirty}
            loading={busy === "saving"}
            onClick={() => save(editor)}
          >
            Save
          </Button>
          <Button
            leftSection={<Play size={14} />}
            disabled={isEmpty || locked}
            loading={busy === "starting"}
            onClick={() => askAndStart(editor)}
          >
            Run
          </Button>
        </>
      )}
    </header>
  );
}
