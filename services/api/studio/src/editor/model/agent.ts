/** An agent file, with the few fields that the editor itself understands. */

export type Fields = Record<string, unknown>;
export type Path = (string | number)[];

export type Branch = Fields & {
  criteria?: { expression?: string } | null;
  is_default?: boolean;
  next_block_label?: string | null;
};
export type Block = Fields & {
  label: string;
  block_type: string;
  next_block_label?: string | null;
  loop_blocks?: Block[];
  branch_conditions?: Branch[];
};
export type Parameter = Fields & { key: string; parameter_type?: string };
export type Agent = Fields & {
  title: string;
  workflow_definition: Fields & {
    blocks: Block[];
    parameters?: Parameter[];
    finally_block_label?: string | null;
  };
};

export const BLOCKS: Path = ["workflow_definition", "blocks"];
export const PARAMETERS: Path = ["workflow_definition", "parameters"];
export const EMPTY: Agent = {
  title: "New agent",
  workflow_definition: { parameters: [], blocks: [] },
};

export function isObject(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function same(one: unknown, other: unknown): boolean {
  return one === other || JSON.stringify(one) === JSON.stringify(other);
}

export function startsWith(path: Path, start: Path): boolean {
  return start.every((part, at) => String(part) === String(path[at]));
}

export function valueAt(root: unknown, path: Path): unknown {
  return path.reduce((value, part) => (value as Fields | undefined)?.[part], root);
}

/** A copy with one value changed. Undefined removes a field, and an object that this empties. */
export function withValue<T>(root: T, [part, ...rest]: Path, value: unknown): T {
  const inner = rest.length ? withValue((root as Fields)?.[part], rest, value) : value;
  if (Array.isArray(root)) return root.with(Number(part), inner) as T;
  const copy: Fields = { ...(isObject(root) ? root : {}), [part]: inner };
  const isEmptied = rest.length && isObject(inner) && !Object.keys(inner).length;
  if (inner === undefined || isEmptied) delete copy[part];
  return copy as T;
}

export type Placed = { block: Block; path: Path; loops: Block[] };

export function within(blocks: Block[], path: Path = BLOCKS, loops: Block[] = []): Placed[] {
  return blocks.flatMap((block, at) => [
    { block, path: [...path, at], loops },
    ...within(block.loop_blocks ?? [], [...path, at, "loop_blocks"], [...loops, block]),
  ]);
}

export const allBlocks = (agent: Agent) => within(agent.workflow_definition.blocks);
export const parametersOf = (agent: Agent) => agent.workflow_definition.parameters ?? [];
export const inputsOf = (agent: Agent) =>
  parametersOf(agent).filter((each) => (each.parameter_type ?? "workflow") === "workflow");

export function withParameter(agent: Agent, parameter: Parameter): Agent {
  return withValue(agent, PARAMETERS, [...parametersOf(agent), parameter]);
}
