import { createContext, useContext } from "react";
import { createStore, useStore } from "zustand";
import type { Schemas } from "@/api/client";
import { type Agent, type Fields, type Path, same, withValue } from "./model/agent";
import type { Slot } from "./model/edits";
import { kinds, type Schema } from "./model/schema";
import { keep, recall } from "./storage";

const UNDO_STEPS = 200;
const TYPING_PAUSE_MS = 1000;

export type Fault = Schemas["Fault"] & { path: Path; label?: string; isWarning: boolean };
export type Draft = {
  agent: Agent;
  /** As it was typed in the YAML view, until something else changes the agent. */
  yaml?: string;
  /** Why `yaml` can't be read. `agent` is then the last that could. */
  unreadable?: string;
};
/** What is being tried out. It outlives a reload, but is no part of the agent. */
type Bench = {
  inputs: Fields;
  runIds: string[];
  runId?: string;
  sessionId?: string;
  conversationId?: string | null;
  /** The Copilot's edits up to this remark are in the draft. */
  appliedRemark?: string;
};
export type Saved = { agentId?: string; version: number; saved: Agent };
export type Pane = "Copilot" | "Editor" | "Browser" | "Run";
export type Trial = { first: string; last?: string };

export type State = Saved & {
  draft: Draft;
  past: Draft[];
  future: Draft[];
  bench: Bench;
  faults: Fault[];
  panes: Pane[];
  view: "Canvas" | "YAML";
  selected?: string;
  /** The branch on show, by its conditional's label. */
  tabs: Record<string, number>;
  /** Where the palette is open to add a block. */
  adding?: Slot;
  dialog?: "inputs" | "settings" | "versions" | "conflict" | "schedule" | "run";
  /** The blocks that the dialog "run" is for. Unset, the whole agent. */
  trial?: Trial;
  /** Each block's status in the run on show. */
  statuses: Record<string, string>;
  busy?: "saving" | "starting";
  copilotHasDraft?: boolean;
};

export const isDirty = ({ draft, saved }: State) => !!draft.unreadable || !same(draft.agent, saved);

export function createEditor(schema: Schema, opened: Saved, memberId: string, canEdit: boolean) {
  const keyOf = (part: string, { agentId }: Saved) =>
    `gofer.${memberId}.${agentId ?? "new"}.${part}`;
  const unsaved = canEdit ? recall<Saved & { draft: Draft }>(keyOf("draft", opened)) : undefined;
  const store = createStore<State>(() => ({
    ...opened,
    draft: { agent: opened.saved },
    ...unsaved,
    past: [],
    future: [],
    bench: recall(keyOf("bench", opened)) ?? { inputs: {}, runIds: [] },
    faults: [],
    panes: canEdit
      ? (recall("gofer.panes") ?? ["Copilot", "Editor", "Browser", "Run"])
      : ["Editor", "Run"],
    view: unsaved?.draft.unreadable ? "YAML" : "Canvas",
    tabs: {},
    statuses: {},
  }));
  const { getState: get, setState: set } = store;

  store.subscribe((now, before) => {
    const moved = now.agentId !== before.agentId;
    if (moved) for (const part of ["draft", "bench"]) keep(keyOf(part, before), undefined);
    if (moved || now.bench !== before.bench) keep(keyOf("bench", now), now.bench);
    if (now.panes !== before.panes && canEdit) keep("gofer.panes", now.panes);
    if (now.draft !== before.draft || now.saved !== before.saved) {
      const { draft, saved, version } = now;
      keep(keyOf("draft", now), isDirty(now) ? { draft, saved, version } : undefined);
    }
  });

  let typing = { field: "", at: 0 };
  /** Quick changes to one `field` are undone together. */
  function replace(draft: Draft, field = "") {
    const { past, draft: old } = get();
    const goesOn = field && field === typing.field && Date.now() - typing.at < TYPING_PAUSE_MS;
    typing = { field, at: Date.now() };
    set({ draft, past: goesOn ? past : [...past.slice(-UNDO_STEPS), old], future: [] });
  }
  const isLocked = () => !canEdit || !!get().copilotHasDraft;
  function edit(change: (agent: Agent) => Agent, field = "") {
    const agent = change(get().draft.agent);
    if (!isLocked() && agent !== get().draft.agent) replace({ agent }, field);
  }
  function travel(from: "past" | "future", to: "past" | "future") {
    const state = get();
    const draft = state[from].at(-1);
    if (!draft || isLocked()) return;
    typing.field = "";
    set({ draft, [from]: state[from].slice(0, -1), [to]: [...state[to], state.draft] });
    if (draft.unreadable) set({ view: "YAML" });
  }

  return {
    store,
    get,
    set,
    schema,
    canEdit,
    blockSchemas: kinds(schema, "block_type"),
    replace,
    edit,
    setValue: (path: Path, value: unknown) =>
      edit((agent) => withValue(agent, path, value), path.join(".")),
    /** A draft that was kept may be older than the version that is there now. */
    discard() {
      if (opened.version > get().version) set(opened);
      replace({ agent: get().saved });
    },
    undo: () => travel("past", "future"),
    redo: () => travel("future", "past"),
    setBench: (change: Partial<Bench>) => set({ bench: { ...get().bench, ...change } }),
    show: (pane: Pane) => set({ panes: [...new Set([...get().panes, pane])] }),
    closeDialog: () => set({ dialog: undefined }),
  };
}

export type Editor = ReturnType<typeof createEditor>;

export const EditorContext = createContext<Editor | null>(null);
export const useEditor = () => useContext(EditorContext) as Editor;

export function useEditorState<T>(pick: (state: State) => T): T {
  return useStore(useEditor().store, pick);
}

export const useAgent = () => useEditorState((state) => state.draft.agent);

/** While the Copilot works, its next edit would replace a person's. */
export function useLocked(): boolean {
  const { canEdit } = useEditor();
  return useEditorState((state) => !canEdit || !!state.copilotHasDraft);
}
