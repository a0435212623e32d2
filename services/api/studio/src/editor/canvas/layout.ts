/** Places the flow in one column. Only the branch whose tab is chosen takes room. */

import type { Node } from "@xyflow/react";
import type { Slot } from "../model/edits";
import { type Flow, type Lane, lanesOf, type Step } from "../model/flow";

const CARD = { width: 252, height: 60 };
const GAP = 32;
const PILL = 28;
const TABS = 36;
const INDENT = 12;

export type CardNode = Node<{ step: Step; inLoop: boolean }, "card">;
export type GapNode = Node<{ slot: Slot; name: string; inside: string[]; isBare: boolean }, "gap">;
export type TabsNode = Node<{ step: Step; shown: number }, "tabs">;
export type PillNode = Node<{ text: string }, "pill">;
export type CanvasNode =
  CardNode | GapNode | TabsNode | PillNode | Node<Record<string, never>, "frame">;

function depthOf(step: Step): number {
  const lanes = lanesOf(step);
  return lanes.length && 1 + Math.max(0, ...lanes.flatMap(({ steps }) => steps.map(depthOf)));
}

export function layOut(flow: Flow, tabs: Record<string, number>): CanvasNode[] {
  const nodes: CanvasNode[] = [];
  const ids = new Set<string>();
  let y = 0;

  function put(
    node: Pick<CanvasNode, "id" | "type" | "data" | "draggable">,
    height: number,
    width = CARD.width,
  ) {
    let { id } = node;
    while (ids.has(id)) id += "'"; // two blocks have one label, which is a fault
    ids.add(id);
    const box = { position: { x: -width / 2, y }, width, height, measured: { width, height } };
    nodes.push({ ...node, id, ...box, handles: [] } as CanvasNode);
    y += height;
    return nodes[nodes.length - 1];
  }

  function putStep(step: Step, inside: string[], inLoop: boolean, draggable?: false) {
    const { label } = step.block;
    const depth = depthOf(step);
    const frame =
      depth &&
      put(
        { id: `frame:${label}`, type: "frame", data: {}, draggable: false },
        INDENT,
        CARD.width + 2 * INDENT * depth,
      );
    put({ id: `card:${label}`, type: "card", data: { step, inLoop }, draggable }, CARD.height);
    if (!frame) return;
    const shown = Math.min(tabs[label] ?? 0, lanesOf(step).length - 1);
    if (step.branches)
      put({ id: `tabs:${label}`, type: "tabs", data: { step, shown }, draggable: false }, TABS);
    putLane(lanesOf(step)[shown], [...inside, label], inLoop || !!step.body);
    y += INDENT / 2;
    frame.height = y - frame.position.y;
    frame.measured = { width: frame.width, height: frame.height };
  }

  function putPill(id: string, text: string) {
    put({ id, type: "pill", data: { text }, draggable: false }, PILL);
  }

  function putLane(lane: Lane, inside: string[], inLoop: boolean) {
    const isBare = !lane.steps.length;
    for (let index = 0; index <= lane.steps.length; index++) {
      const before = lane.steps[index - 1]?.block.label;
      const name = before
        ? `after ${before}`
        : inside.length
          ? `in ${inside.at(-1)}`
          : "at the start";
      const data = { slot: { lane: lane.id, index }, name, inside, isBare };
      put(
        { id: `gap:${lane.id}:${index}`, type: "gap", data, draggable: false },
        isBare ? 2 * GAP : GAP,
      );
      if (lane.steps[index]) putStep(lane.steps[index], inside, inLoop);
    }
    if (lane.jump) putPill(`jump:${lane.id}`, `Go on at ${lane.jump}`);
    else if (lane.stops) putPill(`jump:${lane.id}`, "End");
  }

  putPill("start", "Start");
  putLane(flow.main, [], false);
  putPill("end", flow.last ? "Finally, however it ends" : "End");
  y += INDENT;
  if (flow.last) putStep(flow.last, [], false, false);
  return nodes;
}

/** The tabs that must be chosen for a block to show. */
export function tabsTo(label: string, steps: Step[]): Record<string, number> | undefined {
  for (const step of steps) {
    if (step.block.label === label) return {};
    for (const [index, lane] of lanesOf(step).entries()) {
      const inner = tabsTo(label, lane.steps);
      if (inner) return { ...inner, [step.block.label]: index };
    }
  }
}
