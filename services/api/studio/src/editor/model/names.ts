import { type Agent, allBlocks, isObject, parametersOf } from "./agent";

const NAMING = new Set([
  ...["label", "key", "next_block_label", "finally_block_label", "parameter_keys"],
  ...["loop_over_parameter_key", "source_parameter_key", "url_parameter_key"],
]);
const DATA = new Set([
  "body",
  "headers",
  "payload",
  "data",
  "values",
  "data_schema",
  "json_schema",
]);
const TAG = /\{[{%].*?[}%]\}/gs;
const QUOTED_OR_NAME = /'[^'\n]*'|"[^"\n]*"|(?<![\w.])[A-Za-z_]\w*/g;

export function takenNames(agent: Agent): Set<string> {
  const labels = allBlocks(agent).map(({ block }) => block.label);
  return new Set([...labels, ...parametersOf(agent).map(({ key }) => key)]);
}

export function asName(words: string): string {
  const plain =
    words
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.slice(0, 4)
      .join("_") ?? "unnamed";
  return plain.replace(/^\d/, "_$&");
}

export function freeName(wanted: string, taken: Set<string>): string {
  let name = wanted;
  for (let count = 2; taken.has(name); count++) name = `${wanted.replace(/_\d+$/, "")}_${count}`;
  return name;
}

export function nameFault(name: string, agent: Agent): string | undefined {
  if (!/^[A-Za-z_]\w*$/.test(name)) return "Use letters, digits and _, and no digit first.";
  return takenNames(agent).has(name) ? `${name} is taken.` : undefined;
}

/** Renames blocks or parameters, in links and templates too. */
export function renamed<T>(root: T, names: Map<string, string>): T {
  const outputs = new Map([...names].map(([old, now]) => [`${old}_output`, `${now}_output`]));
  const swap = (name: string) => names.get(name) ?? outputs.get(name) ?? name;
  const expression = (text: string) => text.replace(QUOTED_OR_NAME, swap);
  function walk(value: unknown, field: string, isData: boolean): unknown {
    if (field === "default_value") return value;
    if (Array.isArray(value)) return value.map((each) => walk(each, field, isData));
    if (isObject(value)) {
      const inData = isData || DATA.has(field);
      return Object.fromEntries(Object.entries(value).map(([k, v]) => [k, walk(v, k, inData)]));
    }
    if (typeof value !== "string") return value;
    if (isData) return value.replace(TAG, expression);
    if (NAMING.has(field)) return swap(value);
    // In Python a bare name may be the code's own variable, which is also its output's field.
    if (field === "code") return value.replace(/\w+/g, (name) => outputs.get(name) ?? name);
    const isBare = field === "loop_variable_reference" && /^[[(]|^\w+\s*($|[.[|])/.test(value);
    return isBare ? expression(value) : value.replace(TAG, expression);
  }
  return walk(root, "", false) as T;
}
