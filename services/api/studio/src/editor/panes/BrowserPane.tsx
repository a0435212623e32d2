import { Button } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { AppWindow, Maximize2, Minimize2, Power } from "lucide-react";
import { useEffect, useEffectEvent, useState } from "react";
import { api } from "@/api/client";
import { LiveView } from "@/live/LiveView";
import { useLive } from "@/live/useLive";
import { IconButton } from "@/ui/IconButton";
import { Empty } from "@/ui/states";
import { isOpen, openBrowser, useShownRun } from "../running";
import { useEditor, useEditorState } from "../store";
import { PaneFrame } from "./PaneFrame";
import { Recorder } from "./Recorder";

const STILL_OPEN_MS = 15_000;

function OfSession({ sessionId }: { sessionId: string }) {
  const live = useLive(`/v1/browser_sessions/${sessionId}/live`);
  // A test would wait for as long as the person who asked for it has the page.
  const tested = useEditorState((state) => state.bench.runIds.at(-1));
  const handBack = useEffectEvent(() => live.isYours && live.send({ type: "hand_back" }));
  useEffect(() => {
    if (tested) handBack();
  }, [tested]);
  return (
    <>
      <LiveView live={live} />
      <Recorder sessionId={sessionId} live={live} />
    </>
  );
}

function OfRun({ runId }: { runId: string }) {
  return <LiveView live={useLive(`/v1/runs/${runId}/live`)} />;
}

export function BrowserPane() {
  const editor = useEditor();
  const run = useShownRun();
  const sessionId = useEditorState((state) => state.bench.sessionId) ?? "";
  const [isLarge, setLarge] = useState(false);
  const params = { path: { browser_session_id: sessionId } };
  const session = api.useQuery(
    "get",
    "/v1/browser_sessions/{browser_session_id}",
    { params },
    { enabled: !!sessionId, refetchInterval: STILL_OPEN_MS },
  );
  const opening = useMutation({ mutationFn: () => openBrowser(editor) });
  const closing = api.useMutation("post", "/v1/browser_sessions/{browser_session_id}/close", {
    onSuccess: () => editor.setBench({ sessionId: undefined }),
  });
  const hasSession = !!sessionId && (session.isPending || session.data?.status === "running");
  const showsRun = run && isOpen(run) && run.browser_session_id !== sessionId;
  const tools = (
    <>
      {hasSession && !showsRun && (
        <IconButton
          label="Close the browser"
          icon={Power}
          loading={closing.isPending}
          onClick={() => closing.mutate({ params })}
        />
      )}
      <IconButton
        label={isLarge ? "Shrink" : "Enlarge"}
        icon={isLarge ? Minimize2 : Maximize2}
        onClick={() => setLarge(!isLarge)}
      />
    </>
  );
  return (
    <div className="enlargeable" data-large={isLarge}>
      <PaneFrame name="Browser" tools={tools}>
        {showsRun ? (
          <OfRun key={run.run_id} runId={run.run_id} />
        ) : hasSession ? (
          <OfSession key={sessionId} sessionId={sessionId} />
        ) : (
          <Empty
            icon={AppWindow}
            title="No browser is open"
            action={
              <Button
                variant="default"
                loading={opening.isPending}
                onClick={() => opening.mutate()}
              >
                Open a browser
              </Button>
            }
          >
            Blocks that you test run here, one after another. You can take over, or record a block
            by showing it.
          </Empty>
        )}
      </PaneFrame>
    </div>
  );
}
