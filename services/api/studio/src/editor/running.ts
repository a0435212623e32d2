import { useEffect } from "react";
import { api, body, http, refresh, type Schemas } from "@/api/client";
import { ofRun, useRun } from "@/runs/useRun";
import { toastError } from "@/ui/toast";
import { allBlocks, type Fields, inputsOf } from "./model/agent";
import { lookOf } from "./model/catalog";
import { explain, fileOf, save } from "./saving";
import { type Editor, isDirty, type Trial, useEditor, useEditorState } from "./store";

const RUNS_KEPT = 50;
const OPEN = ["created", "queued", "running", "paused"];

export const isOpen = (run?: { status: string }) => !!run && OPEN.includes(run.status);

/** The values given for the draft's inputs. */
export function inputValues({ get }: Editor): Fields {
  const { draft, bench } = get();
  const keys = inputsOf(draft.agent).map(({ key }) => key);
  return Object.fromEntries(Object.entries(bench.inputs).filter(([key]) => keys.includes(key)));
}

/** The editor's own browser, which is opened if it has ended. */
export async function openBrowser(editor: Editor): Promise<string> {
  const { bench, draft } = editor.get();
  if (bench.sessionId) {
    const params = { path: { browser_session_id: bench.sessionId } };
    const kept = await body(http.GET("/v1/browser_sessions/{browser_session_id}", { params }));
    if (kept.status === "running") return bench.sessionId;
  }
  const { browser_profile_id, proxy_location } = draft.agent as Schemas["NewSession"];
  const opened = await body(
    http.POST("/v1/browser_sessions", { body: { browser_profile_id, proxy_location } }),
  );
  editor.setBench({ sessionId: opened.browser_session_id });
  return opened.browser_session_id;
}

export function noteRun(editor: Editor, runId: string): void {
  const runIds = [...new Set([...editor.get().bench.runIds, runId])].slice(-RUNS_KEPT);
  editor.setBench({ runId, runIds });
}

async function startTrial(editor: Editor, trial: Trial) {
  const { draft, bench } = editor.get();
  const needsBrowser = allBlocks(draft.agent).some(({ block }) =>
    ["Browser", "Other"].includes(lookOf(block.block_type).group),
  );
  const browser_session_id = needsBrowser || bench.sessionId ? await openBrowser(editor) : null;
  const given = { agent: fileOf(draft), parameters: inputValues(editor), outputs_of: bench.runIds };
  return body(http.POST("/v1/run/blocks", { body: { ...trial, ...given, browser_session_id } }));
}

async function startRun(editor: Editor) {
  const needsSaving = isDirty(editor.get()) || !editor.get().agentId;
  if (needsSaving && !(await save(editor))) return;
  const given = { agent_id: editor.get().agentId ?? "", parameters: inputValues(editor) };
  return body(http.POST("/v1/run/agents", { body: given }));
}

/** Some blocks of the draft in the editor's browser, or the saved agent in a browser of its own. */
export async function start(editor: Editor, trial?: Trial): Promise<void> {
  if (editor.get().busy) return;
  editor.set({ busy: "starting" });
  try {
    const run = await (trial ? startTrial(editor, trial) : startRun(editor));
    if (!run) return;
    noteRun(editor, run.run_id);
    editor.closeDialog();
    editor.show("Run");
    void refresh("/v1/agents");
  } catch (error) {
    await explain(editor, error);
  } finally {
    editor.set({ busy: undefined });
  }
}

/** With no run of its own, the editor shows the agent's latest, so a test goes on from that. */
async function adoptLatestRun(editor: Editor): Promise<void> {
  const { agentId: agent_id, bench } = editor.get();
  if (!agent_id || bench.runIds.length) return;
  const params = { path: { agent_id }, query: { page_size: 1 } };
  const [latest] = await body(http.GET("/v1/agents/{agent_id}/runs", { params }));
  if (!latest) return;
  const run = await body(http.GET("/v1/runs/{run_id}", ofRun(latest.workflow_run_id)));
  editor.setBench({ inputs: { ...(run.run_request.parameters as Fields), ...bench.inputs } });
  noteRun(editor, run.run_id);
}

/** A run always asks for its inputs; a test, only if one is missing. */
export async function askAndStart(editor: Editor, trial?: Trial): Promise<void> {
  const given = inputValues(editor);
  const inputs = inputsOf(editor.get().draft.agent);
  const isMissing = inputs.some(({ key, default_value }) => (given[key] ?? default_value) == null);
  if (trial?.first) await adoptLatestRun(editor).catch(toastError);
  if (trial ? isMissing : inputs.length) editor.set({ dialog: "run", trial });
  else void start(editor, trial);
}

/** The run on show. */
export function useShownRun() {
  return useRun(useEditorState((state) => state.bench.runId) ?? "").data;
}

/** Marks the canvas's blocks with how they fared. */
export function useStatuses(): void {
  const editor = useEditor();
  const runId = useShownRun()?.run_id ?? "";
  const { data } = api.useQuery("get", "/v1/runs/{run_id}/timeline", ofRun(runId), {
    enabled: !!runId,
  });
  useEffect(() => {
    type Item = { block: { label: string; status: string }; children?: Item[] };
    const flat = (items: Item[]): [string, string][] =>
      items.flatMap(({ block, children }) => [
        [block.label, block.status],
        ...flat(children ?? []),
      ]);
    editor.set({ statuses: Object.fromEntries(flat(data ?? [])) });
  }, [editor, data]);
}
