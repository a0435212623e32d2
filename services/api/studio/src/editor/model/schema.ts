import { type Agent, BLOCKS, type Block, type Fields, same, withValue } from "./agent";

export type Schema = {
  $ref?: string;
  $defs?: Record<string, Schema>;
  anyOf?: Schema[];
  oneOf?: Schema[];
  type?: string | string[];
  const?: string;
  enum?: (string | number | null)[];
  default?: unknown;
  description?: string;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  items?: Schema;
  minimum?: number;
  maximum?: number;
};

/** Without references and without "or null". Of several types, it has none: any value goes. */
export function plain(root: Schema, schema: Schema): Schema {
  const { $ref, anyOf, ...own } = schema;
  const options = anyOf?.filter(({ type }) => type !== "null") ?? [];
  const inner = $ref
    ? root.$defs?.[$ref.replace("#/$defs/", "")]
    : options.length === 1 && options[0];
  const merged = { ...(inner ? plain(root, inner) : {}), ...own };
  return { ...merged, type: [merged.type].flat()[0] };
}

/** The schemas of blocks or of parameters, by the value of the field that tells them apart. */
export function kinds(root: Schema, field: "block_type" | "parameter_type"): Map<string, Schema> {
  const found = new Map<string, Schema>();
  for (const schema of Object.values(root.$defs ?? {})) {
    const kind = schema.properties?.[field]?.const;
    if (kind) found.set(kind, schema);
  }
  return found;
}

/** As a person would write it: without what is at its default. Folders and tags are not edited here. */
export function tidy(root: Schema, { folder_id, tags, ...agent }: Agent): Agent {
  const schemas = kinds(root, "block_type");
  function short<T extends Fields>(fields: T, schema?: Schema): T {
    const kept = Object.entries(fields).filter(([name, value]) => {
      const field = schema?.properties?.[name];
      if (!field || schema?.required?.includes(name)) return true;
      return value !== null && !same(value, "default" in field ? field.default : {});
    });
    return Object.fromEntries(kept) as T;
  }
  function block({ label, block_type, ...rest }: Block): Block {
    const own: Block = { label, block_type, ...short(rest, schemas.get(block_type)) };
    if (own.loop_blocks) own.loop_blocks = own.loop_blocks.map(block);
    if (own.branch_conditions) {
      own.branch_conditions = own.branch_conditions.map((branch) => {
        const criteria = branch.criteria && short(branch.criteria, root.$defs?.Condition);
        return short({ ...branch, criteria: criteria ?? null }, root.$defs?.Branch);
      });
    }
    return own;
  }
  const file = agent as Agent;
  return withValue(file, BLOCKS, file.workflow_definition.blocks.map(block));
}
