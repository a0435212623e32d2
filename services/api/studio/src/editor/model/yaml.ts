import { isPair, parseDocument, stringify, visit } from "yaml";
import { type Agent, type Block, isObject } from "./agent";

const HOLDS_JSON = /^(body|payload|data|values|data_schema|json_schema)$/;

/** Text such as `no` is quoted, so that readers of YAML 1.1 agree. */
export function toYaml(value: unknown): string {
  return stringify(value, { compat: "yaml-1.1", lineWidth: 0, aliasDuplicateObjects: false });
}

function parse(text: string): unknown {
  const document = parseDocument(text, { intAsBigInt: true, merge: true });
  if (document.errors.length) throw new Error(document.errors[0].message.split(":\n")[0]);
  visit(document, {
    Scalar(_key, node, around) {
      if (typeof node.value !== "bigint" && typeof node.value !== "number") return;
      if (Number.isSafeInteger(Number(node.value))) node.value = Number(node.value);
      // `007` and `1.10` keep their spelling. A field that wants a number still reads one.
      const isJson = around.some((each) => isPair(each) && HOLDS_JSON.test(String(each.key)));
      if (!isJson && node.source !== String(node.value)) node.value = node.source;
    },
  });
  return document.toJS();
}

function listed(value: unknown, name: string, texts: string[]): Block[] {
  if (!(Array.isArray(value) && value.every(isObject))) {
    throw new Error(`${name} must be a list of objects.`);
  }
  for (const text of texts) {
    const at = value.findIndex((each) => typeof each[text] !== "string");
    if (at >= 0) throw new Error(`Item ${at + 1} of ${name} needs a ${text}, as text.`);
  }
  return value as Block[];
}

function checkBlocks(value: unknown, name: string): Block[] {
  const blocks = listed(value, name, ["label", "block_type"]);
  for (const { label, loop_blocks, branch_conditions } of blocks) {
    if (loop_blocks) checkBlocks(loop_blocks, `${label}'s loop_blocks`);
    if (branch_conditions) listed(branch_conditions, `${label}'s branch_conditions`, []);
  }
  return blocks;
}

/** Throws unless the canvas can draw it. Every other fault is the api's to find. */
export function agentFrom(text: string): Agent {
  const agent = parse(text);
  if (!(isObject(agent) && isObject(agent.workflow_definition))) {
    throw new Error("An agent has a title and a workflow_definition.");
  }
  checkBlocks(agent.workflow_definition.blocks, "blocks");
  listed(agent.workflow_definition.parameters ?? [], "parameters", ["key"]);
  return { ...agent, title: String(agent.title ?? "") } as Agent;
}

export function blocksFrom(text: string): Block[] {
  try {
    return checkBlocks([parse(text)].flat(), "blocks");
  } catch {
    return []; // the clipboard holds something else
  }
}
