import { Loader, ThemeIcon } from "@mantine/core";
import type { NodeProps } from "@xyflow/react";
import { CircleAlert, CircleCheck, CircleX, Plus, TriangleAlert } from "lucide-react";
import { createContext, memo, useContext } from "react";
import type { Branch } from "../model/agent";
import { lookOf, summaryOf } from "../model/catalog";
import { stepsIn } from "../model/flow";
import { isOpen } from "../running";
import { useEditor, useEditorState, useLocked } from "../store";
import { BlockMenu } from "./BlockMenu";
import type { CardNode, GapNode, PillNode, TabsNode } from "./layout";

/** The id of the gap that a dragged block would land in. */
export const DropTarget = createContext<string | undefined>(undefined);

export function BlockIcon({ type }: { type: string }) {
  const { Icon, color } = lookOf(type);
  return (
    <ThemeIcon variant="light" color={color} size={30} flex="none">
      <Icon size={16} />
    </ThemeIcon>
  );
}

function Mark({ label }: { label: string }) {
  const status = useEditorState((state) =>
    Object.hasOwn(state.statuses, label) ? state.statuses[label] : "",
  );
  const fault = useEditorState((state) => state.faults.find((each) => each.label === label));
  const icon = (Icon: typeof CircleX, color: string, name: string) => (
    <Icon
      size={15}
      color={`var(--mantine-color-${color}-7)`}
      role="img"
      aria-label={name}
      aria-hidden={false}
    />
  );
  if (fault && !fault.isWarning) return icon(CircleAlert, "red", "has a fault");
  if (isOpen({ status })) return <Loader size={13} role="img" aria-label={status} />;
  if (status === "completed") return icon(CircleCheck, "teal", status);
  if (status) return icon(CircleX, "red", status);
  return fault && icon(TriangleAlert, "yellow", "has a warning");
}

function Card({ data: { step, inLoop } }: NodeProps<CardNode>) {
  const editor = useEditor();
  const { label, block_type } = step.block;
  const isSelected = useEditorState((state) => state.selected === label);
  const { name } = lookOf(block_type, editor.blockSchemas.get(block_type));
  return (
    <div className="card" data-selected={isSelected}>
      <button
        type="button"
        className="card-face"
        aria-pressed={isSelected}
        data-label={label}
        onClick={() => editor.set({ selected: label })}
      >
        <BlockIcon type={block_type} />
        <span className="card-text">
          <strong>{label}</strong>
          <span>{summaryOf(step.block) || name}</span>
        </span>
        <Mark label={label} />
      </button>
      {!useLocked() && <BlockMenu label={label} inLoop={inLoop} />}
    </div>
  );
}

function Gap({ id, data: { slot, name, isBare } }: NodeProps<GapNode>) {
  const editor = useEditor();
  return (
    <div className="gap" data-target={useContext(DropTarget) === id}>
      {!useLocked() && (
        <button
          type="button"
          className="nopan"
          data-bare={isBare}
          aria-label={`Add a block ${name}`}
          onClick={() => editor.set({ adding: slot })}
        >
          <Plus size={12} />
          {isBare && "Add a block"}
        </button>
      )}
    </div>
  );
}

export function branchName(branch: Branch, index: number): string {
  if (branch.is_default) return "Otherwise";
  return index ? `Else if ${index > 1 ? index : ""}`.trim() : "If";
}

function Tabs({ data: { step, shown } }: NodeProps<TabsNode>) {
  const editor = useEditor();
  const faults = useEditorState((state) => state.faults);
  const { label, branch_conditions = [] } = step.block;
  return (
    <div className="branch-tabs nopan" role="tablist" aria-label={`Branches of ${label}`}>
      {step.branches?.map((lane, index) => {
        const branch = branch_conditions[index];
        const inside = stepsIn(lane.steps).map(({ block }) => block.label);
        const hasFault = faults.some(
          (each) => !each.isWarning && inside.includes(each.label ?? ""),
        );
        return (
          <button
            type="button"
            role="tab"
            key={lane.id}
            aria-selected={index === shown}
            data-fault={hasFault}
            title={branch.criteria?.expression}
            onClick={() => editor.set({ tabs: { ...editor.get().tabs, [label]: index } })}
          >
            {String(branch.description || branchName(branch, index))}
          </button>
        );
      })}
    </div>
  );
}

export const nodeTypes = {
  card: memo(Card),
  gap: memo(Gap),
  tabs: memo(Tabs),
  pill: ({ data }: NodeProps<PillNode>) => <div className="pill">{data.text}</div>,
  frame: () => <div className="frame" />,
};
