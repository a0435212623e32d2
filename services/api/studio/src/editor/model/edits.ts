/** Changes to an agent's structure. Each gives a new agent, with its links rewritten. */

import { type Agent, type Block, within } from "./agent";
import {
  type Flow,
  type Lane,
  lanesOf,
  readBody,
  rootsOf,
  type Step,
  stepsIn,
  toFlow,
  withFlow,
  writeBody,
} from "./flow";
import { freeName, renamed, takenNames } from "./names";

/** A gap between two steps of a lane. */
export type Slot = { lane: string; index: number };

const allLanes = (flow: Flow): Lane[] => [flow.main, ...stepsIn(rootsOf(flow)).flatMap(lanesOf)];

function stepOf(flow: Flow, label: string): Step | undefined {
  return stepsIn(rootsOf(flow)).find((step) => step.block.label === label);
}

function locate(flow: Flow, label: string): [Lane, number] | [] {
  for (const lane of allLanes(flow)) {
    const index = lane.steps.findIndex((step) => step.block.label === label);
    if (index >= 0) return [lane, index];
  }
  return [];
}

/** After that block or, with none, at the end. */
export function slotAfter(agent: Agent, label?: string): Slot {
  const flow = toFlow(agent);
  const [lane = flow.main, index = lane.steps.length - 1] = locate(flow, label ?? "");
  return { lane: lane.id, index: index + 1 };
}

function changed(agent: Agent, change: (flow: Flow) => void): Agent {
  const flow = toFlow(agent);
  change(flow);
  return withFlow(agent, flow);
}

/** Whatever jumped to these steps goes on at `instead`. */
function redirect(flow: Flow, gone: Step[], instead?: string): void {
  const labels = new Set(stepsIn(gone).map((step) => step.block.label));
  for (const lane of allLanes(flow)) if (labels.has(lane.jump ?? "")) lane.jump = instead;
}

function take(flow: Flow, label: string): Step[] {
  const [lane, index = 0] = locate(flow, label);
  if (!lane) {
    const { last } = flow;
    if (last?.block.label !== label) return [];
    flow.last = undefined;
    return [last];
  }
  const taken = lane.steps.splice(index, 1);
  redirect(flow, taken, lane.steps[index]?.block.label ?? lane.jump);
  return taken;
}

export function remove(agent: Agent, label: string): Agent {
  return changed(agent, (flow) => take(flow, label));
}

export function removeBranch(agent: Agent, label: string, index: number): Agent {
  return changed(agent, (flow) => {
    const step = stepOf(flow, label);
    if (!step?.branches) return;
    redirect(flow, step.branches.splice(index, 1)[0].steps);
    const branch_conditions = step.block.branch_conditions?.toSpliced(index, 1);
    step.block = { ...step.block, branch_conditions };
  });
}

export function move(agent: Agent, label: string, to: Slot): Agent {
  return changed(agent, (flow) => {
    const [from, index = 0] = locate(flow, label);
    const target = allLanes(flow).find((lane) => lane.id === to.lane);
    if (!(from && target)) return;
    const shift = from === target && index < to.index ? 1 : 0;
    target.steps.splice(Math.max(to.index - shift, 0), 0, ...take(flow, label));
  });
}

/** One place up or down, in its own lane. */
export function nudge(agent: Agent, label: string, by: -1 | 1): Agent {
  const [lane, index = 0] = locate(toFlow(agent), label);
  if (!lane?.steps[index + by]) return agent;
  return move(agent, label, { lane: lane.id, index: by < 0 ? index - 1 : index + 2 });
}

/** A block with all that it holds, as blocks that `insert` takes. */
export function copyOf(agent: Agent, label: string): Block[] {
  const step = stepOf(toFlow(agent), label);
  if (!step) return [];
  const inside = new Set(stepsIn([step]).map(({ block }) => block.label));
  for (const lane of stepsIn([step]).flatMap(lanesOf)) {
    if (!inside.has(lane.jump ?? "")) lane.jump = undefined;
  }
  return writeBody({ id: "", steps: [step] });
}

/** Gives the new agent, and the label of the first new block: a taken label gets a number. */
export function insert(agent: Agent, blocks: Block[], at: Slot): [Agent, string] {
  const taken = takenNames(agent);
  const names = new Map<string, string>();
  for (const { block } of within(blocks)) {
    const name = freeName(block.label, taken);
    taken.add(name);
    names.set(block.label, name);
  }
  const { steps } = readBody("", renamed(blocks, names));
  const result = changed(agent, (flow) => {
    const lane = allLanes(flow).find(({ id }) => id === at.lane) ?? flow.main;
    lane.steps.splice(at.index, 0, ...steps);
  });
  return [result, steps[0].block.label];
}
