import type { Schemas } from "@/api/client";

export type Step = {
  id: string;
  depth: number;
  block: Schemas["TimelineBlock"];
  /** Unset on the line of the block itself. */
  action?: Schemas["TimelineAction"];
};

/** The timeline as one list: each block, then its actions, then the blocks inside it. */
export function flatten(items: Schemas["TimelineItem"][], depth = 0): Step[] {
  return items.flatMap(({ block, children = [] }) => [
    { id: block.workflow_run_block_id, depth, block },
    ...block.actions.map((action) => ({ id: action.action_id, depth: depth + 1, block, action })),
    ...flatten(children, depth + 1),
  ]);
}

export function titleOf({ block, action }: Step): string {
  const items = block.iteration.map((index) => index + 1).join(".");
  return action?.summary ?? (items ? `${block.label}, item ${items}` : block.label);
}
