import { useDebouncedValue } from "@mantine/hooks";
import { useEffect } from "react";
import { ApiError, body, http, refresh, type Schemas, send } from "@/api/client";
import { parseJson } from "@/api/json";
import { toast, toastError } from "@/ui/toast";
import { type Agent, allBlocks, startsWith } from "./model/agent";
import { type Schema, tidy } from "./model/schema";
import {
  type Draft,
  type Editor,
  type Fault,
  type Saved,
  useEditor,
  useEditorState,
} from "./store";

const CHECK_AFTER_MS = 350;

export function fileOf({ agent, yaml }: Draft): Schemas["AgentFile"] {
  return yaml === undefined ? { json_definition: agent } : { yaml_definition: yaml };
}

export async function loadVersion(
  schema: Schema,
  agentId: string,
  version: number,
): Promise<Agent> {
  const reply = await send(
    `/v1/agents/${encodeURIComponent(agentId)}/definition?version=${version}`,
  );
  return tidy(schema, parseJson(await reply.text()));
}

export async function loadLatest(schema: Schema, agentId: string): Promise<Saved> {
  const params = { path: { agent_id: agentId } };
  const { version } = await body(http.GET("/v1/agents/{agent_id}", { params }));
  return { agentId, version, saved: await loadVersion(schema, agentId, version) };
}

async function check(draft: Draft, signal?: AbortSignal): Promise<Fault[]> {
  const verdict = await body(http.POST("/v1/agents/check", { body: fileOf(draft), signal }));
  const blocks = allBlocks(draft.agent);
  return [...verdict.faults, ...verdict.warnings].map((fault, at) => {
    const path = fault.place.split(/[.[\]"']+/).filter(Boolean);
    const label = blocks.findLast((each) => startsWith(path, each.path))?.block.label;
    return { ...fault, path, label, isWarning: at >= verdict.faults.length };
  });
}

export function useChecking(): void {
  const editor = useEditor();
  const [draft] = useDebouncedValue(
    useEditorState((state) => state.draft),
    CHECK_AFTER_MS,
  );
  useEffect(() => {
    if (!editor.canEdit) return;
    const stale = new AbortController();
    // If this fails, so does the next save, which says why.
    check(draft, stale.signal).then(
      (faults) => editor.set({ faults }),
      () => {},
    );
    return () => stale.abort();
  }, [editor, draft]);
}

export function goToFault(editor: Editor, { label, path }: Fault): void {
  editor.show("Editor");
  if (editor.get().view === "YAML") return;
  if (label) editor.set({ selected: label });
  else if (path[1] !== "blocks")
    editor.set({ dialog: path[1] === "parameters" ? "inputs" : "settings" });
}

/** Says why the api refused the draft, and goes to the first fault. */
export async function explain(editor: Editor, error: unknown): Promise<void> {
  const isRefusal = error instanceof ApiError && error.status === 422;
  const faults = isRefusal ? await check(editor.get().draft).catch(() => []) : [];
  const first = faults.find((fault) => !fault.isWarning);
  if (!first) return toastError(error);
  editor.set({ faults, dialog: undefined });
  goToFault(editor, first);
  toastError(`Fix this first. ${first.label ?? first.place}: ${first.message}`);
}

/** Whether it was saved. `over` is the version that this one may follow. */
export async function save(editor: Editor, over = editor.get().version): Promise<boolean> {
  const { draft, agentId, busy } = editor.get();
  if (busy === "saving") return false;
  editor.set({ busy: "saving" });
  try {
    const file = fileOf(draft);
    const params = {
      path: { agent_id: agentId ?? "" },
      query: { base_version: over, if_changed: true },
    };
    const { agent_id, version } = await body(
      agentId
        ? http.POST("/v1/agents/{agent_id}", { params, body: file })
        : http.POST("/v1/agents", { body: file }),
    );
    editor.set({ agentId: agent_id, version, saved: draft.agent });
    // As stored, each secret that was typed into it is a placeholder.
    const saved = await loadVersion(editor.schema, agent_id, version);
    editor.set(editor.get().draft === draft ? { saved, draft: { agent: saved } } : { saved });
    toast(`Saved as version ${version}.`);
    void refresh("/v1/agents");
    return true;
  } catch (error) {
    if (error instanceof ApiError && error.status === 409) editor.set({ dialog: "conflict" });
    else await explain(editor, error);
    return false;
  } finally {
    editor.set({ busy: undefined });
  }
}
