/** A file lists blocks and links them by label. The canvas shows and edits them as a tree. */

import { type Agent, type Block, withValue } from "./agent";

export type Step = { block: Block; body?: Lane; branches?: Lane[] };
export type Lane = {
  id: string;
  steps: Step[];
  /** It goes on at a block of another lane, and not where the branches rejoin. */
  jump?: string;
  /** Its last link names where the branches rejoin, instead of being unset. */
  namesRejoin?: boolean;
  /** Its last block is shared with a later branch, and so leads nowhere. */
  stops?: boolean;
};
export type Flow = { main: Lane; last?: Step };

export const lanesOf = (step: Step): Lane[] => (step.body ? [step.body] : (step.branches ?? []));

export function stepsIn(steps: Step[]): Step[] {
  return steps.flatMap((step) => [step, ...lanesOf(step).flatMap((lane) => stepsIn(lane.steps))]);
}

export const rootsOf = ({ main, last }: Flow): Step[] => [...main.steps, ...(last ? [last] : [])];

export function toFlow(agent: Agent): Flow {
  const { blocks, finally_block_label: label } = agent.workflow_definition;
  const last = blocks.find((block) => block.label === label && !block.branch_conditions);
  const main = readBody(
    "",
    blocks.filter((block) => block !== last),
    last?.label,
  );
  return { main, last: last && readBody("", [last]).steps[0] };
}

/** Where an unset link leads: to the rejoin of the innermost conditional that alone reaches it. */
function rejoinsOf(blocks: Block[], roots: Block[]): Map<Block, string> {
  const byLabel = new Map(blocks.map((block) => [block.label, block]));
  function insideOf(conditional: Block): Block[] {
    const outside = new Set(roots);
    for (const block of outside) {
      const branches = block === conditional ? [] : (block.branch_conditions ?? []);
      for (const { next_block_label } of [block, ...branches]) {
        const target = byLabel.get(next_block_label ?? "");
        if (target) outside.add(target);
      }
    }
    return blocks.filter((block) => !outside.has(block));
  }
  const outermostFirst = blocks
    .filter((block) => block.branch_conditions && block.next_block_label)
    .map((block) => insideOf(block).map((each) => [each, String(block.next_block_label)] as const))
    .sort((one, other) => other.length - one.length);
  return new Map(outermostFirst.flat());
}

export function readBody(id: string, blocks: Block[], finallyLabel?: string): Lane {
  const byLabel = new Map(blocks.map((block) => [block.label, block]));
  const next = new Map(blocks.map((block) => [block, block.next_block_label || undefined]));
  const starts = (block: Block) =>
    (block.branch_conditions ?? []).map((branch) => branch.next_block_label || undefined);
  const targets = new Set(blocks.flatMap((block) => [next.get(block), ...starts(block)]));
  const placed = new Set<Block>();
  const unlinked = rejoinsOf(
    blocks,
    blocks.filter(({ label }) => !targets.has(label)),
  );

  function chain(first: Block | undefined, seen = new Set<Block>()): Block[] {
    const found = [];
    for (let at = first; at && !seen.has(at); at = byLabel.get(next.get(at) ?? "")) {
      seen.add(at);
      found.push(at);
    }
    return found;
  }

  function canEndBefore(from: Block, goal: Block): boolean {
    const reached = new Set([from]);
    for (const block of reached) {
      for (const start of block.branch_conditions ? starts(block) : [undefined]) {
        const target = byLabel.get(start ?? next.get(block) ?? unlinked.get(block) ?? "");
        if (!target) return true;
        if (target !== goal) reached.add(target);
      }
    }
    return false;
  }

  if (blocks.some((block) => block.branch_conditions)) {
    // Branches that all lead to one block rejoin there, even if the conditional doesn't say so.
    for (const block of blocks.toReversed().filter((each) => !next.get(each))) {
      const [one, ...others] = starts(block).map((start) => chain(byLabel.get(start ?? "")));
      const shared = others.length && one.find((each) => others.every((c) => c.includes(each)));
      if (shared && !canEndBefore(block, shared)) next.set(block, shared.label);
    }
  } else {
    // An unset link goes to the next listed block, unless other links have put that elsewhere.
    blocks.slice(1).forEach((listed, at) => {
      const isFree = !next.get(blocks[at]) && !targets.has(listed.label);
      if (isFree && !chain(listed).includes(blocks[at])) {
        next.set(blocks[at], listed.label);
        targets.add(listed.label);
      }
    });
  }

  // A lane claims all its blocks before its branches claim any, so a shared block shows outermost.
  function lane(laneId: string, start: string | undefined, rejoin?: string, first?: Block): Lane {
    const own = chain(first ?? byLabel.get(start ?? ""), placed);
    const end = own.length ? next.get(own[own.length - 1]) : start;
    const goesTo = end ?? (own.length ? unlinked.get(own[own.length - 1]) : rejoin);
    const steps = own.map((block): Step => {
      if (block.loop_blocks) return { block, body: readBody(block.label, block.loop_blocks) };
      if (!block.branch_conditions) return { block };
      const after = next.get(block) ?? goesTo;
      return {
        block,
        branches: starts(block).map((s, at) => lane(`${block.label}/${at}`, s, after)),
      };
    });
    const jump = goesTo === rejoin || (goesTo === finallyLabel && !rejoin) ? undefined : goesTo;
    return { id: laneId, steps, jump, namesRejoin: !!end, stops: !goesTo && !!rejoin };
  }

  const whole: Lane = { id, steps: [] };
  // A file with faults may have blocks that nothing leads to. They show at the end.
  for (const block of [...blocks.filter(({ label }) => !targets.has(label)), ...blocks]) {
    if (!placed.has(block)) whole.steps.push(...lane(id, undefined, undefined, block).steps);
  }
  return whole;
}

export function writeBody(body: Lane): Block[] {
  const needsLinks = body.steps.some((step) => step.branches);
  const end = (lane: Lane, rejoin?: string) => lane.jump ?? (lane.namesRejoin ? rejoin : undefined);

  function write(lane: Lane, rejoin?: string): Block[] {
    return lane.steps.flatMap((step, at) => {
      const next = lane.steps[at + 1]?.block.label ?? end(lane, rejoin);
      const block = withValue(step.block, ["next_block_label"], needsLinks ? next : undefined);
      if (step.body) block.loop_blocks = writeBody(step.body);
      if (!step.branches) return [block];
      const after = next ?? (lane.stops ? undefined : rejoin);
      block.branch_conditions = step.branches.map((branch, index) => {
        const first = branch.steps[0]?.block.label ?? end(branch, after);
        return withValue(block.branch_conditions?.[index] ?? {}, ["next_block_label"], first);
      });
      return [block, ...step.branches.flatMap((branch) => write(branch, after))];
    });
  }
  return write(body);
}

export function withFlow(agent: Agent, { main, last }: Flow): Agent {
  const blocks = [...writeBody(main), ...writeBody({ id: "", steps: last ? [last] : [] })];
  const definition = { ...agent.workflow_definition, blocks };
  if (!last && !blocks.some(({ label }) => label === definition.finally_block_label)) {
    delete definition.finally_block_label;
  }
  return { ...agent, workflow_definition: definition };
}
