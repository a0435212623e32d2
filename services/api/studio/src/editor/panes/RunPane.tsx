import { Alert, Anchor, Button, SegmentedControl } from "@mantine/core";
import { ListChecks } from "lucide-react";
import { useState } from "react";
import { Link } from "react-router";
import { api } from "@/api/client";
import { RunTimeline } from "@/runs/RunTimeline";
import { ofRun, useRun } from "@/runs/useRun";
import { Value } from "@/runs/Value";
import { StatusBadge } from "@/ui/StatusBadge";
import { Empty, Loaded } from "@/ui/states";
import { isOpen } from "../running";
import { useEditor, useEditorState } from "../store";
import { PaneFrame } from "./PaneFrame";

/** The run that was started here, or else the agent's latest. */
function useRunId(): string {
  const own = useEditorState((state) => state.bench.runId);
  const agent_id = useEditorState((state) => state.agentId) ?? "";
  const params = { path: { agent_id }, query: { page_size: 1 } };
  const latest = api.useQuery(
    "get",
    "/v1/agents/{agent_id}/runs",
    { params },
    { enabled: !!agent_id && !own },
  );
  return own ?? latest.data?.[0]?.workflow_run_id ?? "";
}

export function RunPane() {
  const { canEdit } = useEditor();
  const runId = useRunId();
  const query = useRun(runId);
  const [view, setView] = useState("Steps");
  const cancel = api.useMutation("post", "/v1/runs/{run_id}/cancel");
  const tools = query.data && (
    <>
      <span role="status">
        <StatusBadge status={query.data.status} />
      </span>
      {canEdit && isOpen(query.data) && (
        <Button
          variant="default"
          size="compact-xs"
          flex="none"
          loading={cancel.isPending}
          onClick={() => cancel.mutate(ofRun(runId))}
        >
          Cancel
        </Button>
      )}
      <Anchor component={Link} to={`/runs/${runId}`} size="xs" mx={4}>
        Details
      </Anchor>
      <SegmentedControl
        size="xs"
        flex="none"
        aria-label="Part of the run"
        value={view}
        data={["Steps", "Inputs", "Output"]}
        onChange={setView}
      />
    </>
  );
  return (
    <PaneFrame name="Run" tools={tools}>
      {runId ? (
        <Loaded query={query}>
          {(run) => (
            <>
              {run.failure_reason && (
                <Alert color="red" radius={0} p="xs" flex="none" className="prose">
                  {run.failure_reason}
                </Alert>
              )}
              {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
              <div className="scrolls run-part" tabIndex={0}>
                {view === "Steps" ? (
                  <RunTimeline run={run} />
                ) : (
                  <Value value={view === "Output" ? run.output : run.run_request.parameters} />
                )}
              </div>
            </>
          )}
        </Loaded>
      ) : (
        <Empty icon={ListChecks} title="Nothing has run yet">
          A run's steps and output show here as they happen.
        </Empty>
      )}
    </PaneFrame>
  );
}
