import type { Block } from "../model/agent";
import { copyOf, insert, nudge, remove, type Slot, slotAfter } from "../model/edits";
import type { Editor } from "../store";

/** With no slot, after the selected block. */
export function addBlocks(editor: Editor, blocks: Block[], slot?: Slot): void {
  if (!blocks.length) return;
  const { draft, selected } = editor.get();
  const [agent, label] = insert(draft.agent, blocks, slot ?? slotAfter(draft.agent, selected));
  editor.edit(() => agent);
  editor.set({ selected: label, adding: undefined });
}

export function duplicate(editor: Editor, label: string): void {
  const { agent } = editor.get().draft;
  addBlocks(editor, copyOf(agent, label), slotAfter(agent, label));
}

export function deleteBlock(editor: Editor, label: string): void {
  editor.edit((agent) => remove(agent, label));
  if (editor.canEdit && editor.get().selected === label) editor.set({ selected: undefined });
}

export function moveBlock(editor: Editor, label: string, by: -1 | 1): void {
  editor.edit((agent) => nudge(agent, label, by));
}
