import { useWindowEvent } from "@mantine/hooks";
import type { KeyboardEvent } from "react";
import { copyOf } from "../model/edits";
import { blocksFrom, toYaml } from "../model/yaml";
import { useEditor } from "../store";
import { addBlocks, deleteBlock, duplicate, moveBlock } from "./commands";
import type { CanvasNode } from "./layout";

/** The canvas's keyboard. Blocks are copied as YAML, so they paste into any agent, or a file. */
export function useCanvasKeys(nodes: CanvasNode[]) {
  const editor = useEditor();
  const canvas = () => document.activeElement?.closest<HTMLElement>(".canvas");

  function copy(event: ClipboardEvent): string | undefined {
    const { selected, draft } = editor.get();
    if (!(selected && canvas())) return;
    event.clipboardData?.setData("text/plain", toYaml(copyOf(draft.agent, selected)));
    event.preventDefault();
    return selected;
  }
  useWindowEvent("copy", (event) => copy(event as ClipboardEvent));
  useWindowEvent("cut", (event) => {
    const label = copy(event as ClipboardEvent);
    canvas()?.focus();
    if (label) deleteBlock(editor, label);
  });
  useWindowEvent("paste", (event) => {
    const text = (event as ClipboardEvent).clipboardData?.getData("text/plain");
    if (text && canvas()) addBlocks(editor, blocksFrom(text));
  });

  function commandFor({ key, altKey, ctrlKey, metaKey }: KeyboardEvent) {
    const { selected } = editor.get();
    const by = key === "ArrowUp" ? -1 : key === "ArrowDown" ? 1 : 0;
    if (by && !altKey) {
      const labels = nodes.flatMap((node) =>
        node.type === "card" ? node.data.step.block.label : [],
      );
      return () =>
        editor.set({ selected: labels[labels.indexOf(selected ?? "") + by] ?? selected });
    }
    if (!selected) return;
    if (by) return () => moveBlock(editor, selected, by);
    if (key === "Delete" || key === "Backspace") return () => deleteBlock(editor, selected);
    if (key === "d" && (ctrlKey || metaKey)) return () => duplicate(editor, selected);
    if (key === "Escape") return () => editor.set({ selected: undefined });
  }

  return {
    onKeyDown(event: KeyboardEvent<HTMLElement>) {
      const command = canvas() && commandFor(event);
      if (!command) return;
      event.preventDefault();
      event.currentTarget.focus(); // the focused card may be about to go
      command();
    },
  };
}
