import type { Completion, CompletionSource } from "@codemirror/autocomplete";
import {
  type Agent,
  allBlocks,
  type Block,
  isObject,
  type Path,
  parametersOf,
  startsWith,
} from "../model/agent";
import { rootsOf, stepsIn, toFlow } from "../model/flow";

const OF_THE_RUN = [
  "current_date",
  "workflow_run_id",
  "workflow_title",
  "workflow_run_outputs",
  "browser_session_id",
];

function fieldsOf(block: Block): string[] {
  if (block.block_type === "http_request") return ["body", "status_code", "headers"];
  const schema = block.data_schema ?? block.json_schema;
  return isObject(schema) && isObject(schema.properties) ? Object.keys(schema.properties) : [];
}

/** The variables that a template at `path` can use. */
function variablesAt(agent: Agent, path: Path): Completion[] {
  const here = allBlocks(agent).findLast((each) => startsWith(path, each.path));
  const inOrder = stepsIn(rootsOf(toFlow(agent))).map(({ block }) => block);
  const earlier = here ? inOrder.slice(0, inOrder.indexOf(here.block)) : [];
  const named = (detail: string, boost: number, names: string[]) =>
    names.map((label) => ({ label, detail, boost }));
  return [
    ...named("this loop", 3, here?.loops.length ? ["current_value", "current_index"] : []),
    ...parametersOf(agent).flatMap(({ key, parameter_type: type = "workflow" }) =>
      type === "credential"
        ? named("credential", 1, [`${key}.username`, `${key}.password`])
        : named("input", 2, [key]),
    ),
    ...earlier
      .filter((block) => !here?.loops.includes(block))
      .flatMap((block) =>
        named(
          "output",
          1,
          ["", ...fieldsOf(block).map((name) => `.${name}`)].map(
            (field) => `${block.label}_output${field}`,
          ),
        ),
      ),
    ...named("this run", 0, OF_THE_RUN),
  ];
}

/** Completes after `{{`, and closes the braces. With `bare`, as in Python, it needs none. */
export function completer(agent: () => Agent, path: Path, bare = false): CompletionSource {
  return (context) => {
    const word = context.matchBefore(/[\w.]*/);
    const opened = context.matchBefore(/\{\{[^{}]*/);
    if (!word || !(opened || (bare && (word.text || context.explicit)))) return null;
    const isClosed = /^[^{]*\}\}/.test(context.state.sliceDoc(context.pos, context.pos + 200));
    const before = opened?.text === `{{${word.text}` ? " " : "";
    const after = opened && !isClosed ? " }}" : "";
    const options = variablesAt(agent(), path).map((each) => ({
      ...each,
      apply: before + each.label + after,
    }));
    return { from: word.from, options, validFor: /^[\w.]*$/ };
  };
}
