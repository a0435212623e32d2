import { Drawer, Modal } from "@mantine/core";
import { ScheduleDialog } from "@/schedules/ScheduleDialog";
import { Palette } from "./canvas/Palette";
import { InputsForm, RunForm, SettingsForm } from "./forms/AgentForms";
import { type State, useEditor, useEditorState } from "./store";
import { Conflict, Versions } from "./Versions";

export function Dialogs() {
  const { closeDialog } = useEditor();
  const dialog = useEditorState((state) => state.dialog);
  const agentId = useEditorState((state) => state.agentId) ?? "";
  const when = (name: State["dialog"]) => ({ opened: dialog === name, onClose: closeDialog });
  return (
    <>
      <Palette />
      <Drawer {...when("inputs")} title="Inputs">
        <InputsForm />
      </Drawer>
      <Drawer {...when("settings")} title="Settings">
        <SettingsForm />
      </Drawer>
      <Modal {...when("run")} title="Inputs for this run">
        <RunForm />
      </Modal>
      <Modal {...when("schedule")} title="Schedule">
        <ScheduleDialog agentId={agentId} />
      </Modal>
      <Modal {...when("versions")} title="Versions" size={900}>
        <Versions agentId={agentId} />
      </Modal>
      <Modal {...when("conflict")} title="Someone else has saved this agent" size={900}>
        <Conflict agentId={agentId} />
      </Modal>
    </>
  );
}
