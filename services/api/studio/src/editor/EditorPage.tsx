import "./editor.css";
import "./canvas/canvas.css";
import { useHotkeys } from "@mantine/hooks";
import { useQuery } from "@tanstack/react-query";
import { Fragment, type ReactNode, useEffect, useId, useState } from "react";
import { Group, Panel, Separator } from "react-resizable-panels";
import { useLocation, useNavigate, useParams } from "react-router";
import { body, http } from "@/api/client";
import { useCan, useMe } from "@/auth/me";
import { Loaded } from "@/ui/states";
import { Bar } from "./Bar";
import { Dialogs } from "./Dialogs";
import { EMPTY } from "./model/agent";
import type { Schema } from "./model/schema";
import { BrowserPane } from "./panes/BrowserPane";
import { CopilotPane } from "./panes/CopilotPane";
import { EditorPane } from "./panes/EditorPane";
import { RunPane } from "./panes/RunPane";
import { useCopilotWork } from "./panes/useConversation";
import { useStatuses } from "./running";
import { loadLatest, save, useChecking } from "./saving";
import { createEditor, EditorContext, isDirty, useEditor, useEditorState } from "./store";

type Part = false | { id: string; size?: string; content: ReactNode };

function Split({ parts, orientation }: { parts: Part[]; orientation?: "vertical" }) {
  return (
    <Group orientation={orientation}>
      {parts
        .filter((part) => !!part)
        .map(({ id, size, content }, at) => (
          <Fragment key={id}>
            {at > 0 && <Separator className="separator" aria-label={`Resize the ${id} pane`} />}
            <Panel id={id} defaultSize={size} minSize={orientation ? 120 : 240}>
              {content}
            </Panel>
          </Fragment>
        ))}
    </Group>
  );
}

function Panes() {
  const panes = useEditorState((state) => state.panes);
  const [copilot, editor, browser, run] = (["Copilot", "Editor", "Browser", "Run"] as const).map(
    (pane) => panes.includes(pane),
  );
  const side: Part[] = [
    browser && { id: "Browser", size: run ? "45%" : undefined, content: <BrowserPane /> },
    run && { id: "Run", content: <RunPane /> },
  ];
  return (
    <Split
      parts={[
        copilot && { id: "Copilot", size: "21%", content: <CopilotPane /> },
        editor && { id: "Editor", content: <EditorPane /> },
        (browser || run) && {
          id: "right",
          size: editor ? "32%" : undefined,
          content: <Split parts={side} orientation="vertical" />,
        },
      ]}
    />
  );
}

/** Apart from the panes, so that what these hooks follow draws nothing again. */
function Background({ visit }: { visit: string }) {
  const editor = useEditor();
  const navigate = useNavigate();
  const { id } = useParams();
  const agentId = useEditorState((state) => state.agentId);
  useChecking();
  useStatuses();
  useCopilotWork();
  useHotkeys([
    ["mod+Z", editor.undo],
    ["mod+shift+Z", editor.redo],
    ["mod+Y", editor.redo],
  ]);
  useHotkeys(
    [["mod+S", () => editor.canEdit && isDirty(editor.get()) && void save(editor)]],
    [],
    true,
  );
  useEffect(() => {
    if (agentId && id === "new")
      void navigate(`/agents/${agentId}`, { replace: true, state: { visit } });
  }, [agentId, id, navigate, visit]);
  return null;
}

function Visit({ visit }: { visit: string }) {
  const [id] = useState(useParams().id ?? "new");
  const memberId = useMe().data?.member.member_id ?? "";
  const canEdit = useCan();
  const query = useQuery({
    queryKey: ["editor", useId()],
    queryFn: async () => {
      const schema: Schema = await body(http.GET("/v1/agents/schema.json"));
      const opened = id === "new" ? { version: 0, saved: EMPTY } : await loadLatest(schema, id);
      return createEditor(schema, opened, memberId, canEdit);
    },
    staleTime: "static",
    gcTime: 0,
  });
  return (
    <Loaded query={query}>
      {(editor) => (
        <EditorContext value={editor}>
          <div className="studio">
            <Bar />
            <Panes />
          </div>
          <Dialogs />
          <Background visit={visit} />
        </EditorContext>
      )}
    </Loaded>
  );
}

export default function EditorPage() {
  // The first save changes the address, and the editor stays as it is.
  const { key, state } = useLocation();
  const visit: string = state?.visit ?? key;
  return <Visit key={visit} visit={visit} />;
}
