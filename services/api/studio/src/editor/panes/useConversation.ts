import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect } from "react";
import { api, body, http, queries, type Schemas, send } from "@/api/client";
import { parseJson } from "@/api/json";
import type { Agent } from "../model/agent";
import { tidy } from "../model/schema";
import { inputValues, noteRun, openBrowser } from "../running";
import { explain, fileOf } from "../saving";
import { useEditor, useEditorState } from "../store";

const ALL = "/v1/copilot/conversations";
const ONE = "/v1/copilot/conversations/{conversation_id}";
const POLL_MS = 500;

type Conversation = Required<Schemas["ConversationView"]>;
export type Remark = Schemas["RemarkView"];

const keyOf = (id?: string | null) => ["conversation", id];
const paramsOf = (conversation_id: string) => ({ path: { conversation_id } });

async function catchUp(id: string): Promise<Conversation> {
  const known = queries.getQueryData<Conversation>(keyOf(id))?.remarks ?? [];
  const reply = await send(`${ALL}/${id}?after=${known.at(-1)?.remark_id ?? ""}`);
  const now = parseJson<Conversation>(await reply.text());
  return { ...now, remarks: [...known, ...now.remarks] };
}

/** The conversation that this browser began, or else the agent's latest. */
export function useConversation() {
  const own = useEditorState((state) => state.bench.conversationId);
  const agent_id = useEditorState((state) => state.agentId);
  const latest = api.useQuery(
    "get",
    ALL,
    { params: { query: { agent_id, page_size: 1 } } },
    { enabled: !!agent_id && own === undefined },
  );
  const id = own === undefined ? latest.data?.[0]?.conversation_id : own;
  const query = useQuery({
    queryKey: keyOf(id),
    queryFn: () => catchUp(id ?? ""),
    enabled: !!id,
    refetchInterval: ({ state }) => state.data?.status === "working" && POLL_MS,
    refetchIntervalInBackground: true,
  });
  return { id, query, isOwn: !!own };
}

/** Brings the Copilot's edits and test runs into the editor, whether or not its pane is open. */
export function useCopilotWork(): void {
  const editor = useEditor();
  const agentId = useEditorState((state) => state.agentId);
  const { query, isOwn } = useConversation();
  const talk = isOwn ? query.data : undefined;
  useEffect(() => {
    const { appliedRemark = "" } = editor.get().bench;
    for (const remark of talk?.remarks.filter((each) => each.remark_id > appliedRemark) ?? []) {
      if (remark.after) editor.replace({ agent: tidy(editor.schema, remark.after as Agent) });
      if (remark.run_id) noteRun(editor, remark.run_id);
      editor.setBench({ appliedRemark: remark.remark_id });
    }
    editor.set({ copilotHasDraft: !!talk && talk.status !== "idle" });
  }, [editor, talk]);

  const unattached = talk && !talk.agent_id && talk.conversation_id;
  const { mutate: attach } = api.useMutation("patch", ONE);
  useEffect(() => {
    if (unattached && agentId)
      attach({ params: paramsOf(unattached), body: { agent_id: agentId } });
  }, [unattached, agentId, attach]);
}

export function useCopilotCommands() {
  const editor = useEditor();
  const { id, query, isOwn } = useConversation();

  /** From here on, its edits are applied to this draft. */
  async function join(
    conversationId: string,
    call: Promise<{ data?: Schemas["ConversationView"] }>,
  ) {
    const talk = (await body(call)) as Conversation;
    await queries.cancelQueries({ queryKey: keyOf(conversationId) });
    if (!isOwn) {
      const asked = talk.remarks.findLast(({ kind }) => kind === "user" || kind === "approved");
      editor.setBench({ conversationId, appliedRemark: asked?.remark_id });
    }
    await queries.invalidateQueries({ queryKey: keyOf(conversationId) });
  }

  const say = useMutation({
    meta: { quiet: true },
    onError: (error) => explain(editor, error),
    mutationFn: async (text: string) => {
      const about = { agent_id: editor.get().agentId };
      const conversationId = id ?? (await body(http.POST(ALL, { body: about }))).conversation_id;
      const browser_session_id = await openBrowser(editor);
      const said = {
        text,
        draft: fileOf(editor.get().draft),
        parameters: inputValues(editor),
        browser_session_id,
      };
      await join(
        conversationId,
        http.POST(`${ONE}/messages`, { params: paramsOf(conversationId), body: said }),
      );
    },
  });
  const params = paramsOf(id ?? "");
  const approve = useMutation({
    mutationFn: () => join(id ?? "", http.POST(`${ONE}/approve`, { params })),
  });
  const stop = useMutation({
    mutationFn: () => http.POST(`${ONE}/stop`, { params }),
    onSuccess: () => query.refetch(),
  });
  return { say, approve, stop };
}
