import { Button } from "@mantine/core";
import { Link, useNavigate } from "react-router";
import { api, body, http, refresh } from "@/api/client";
import { useCan } from "@/auth/me";
import { toastError } from "@/ui/toast";
import { ofRun, type Run } from "./useRun";

export function RunActions({ run }: { run: Run }) {
  const navigate = useNavigate();
  const opening = { onSuccess: (next: Run) => navigate(`/runs/${next.run_id}`) };
  const retry = api.useMutation("post", "/v1/agents/runs/{run_id}/retry", opening);
  const rerun = api.useMutation("post", "/v1/runs/{run_id}/rerun", opening);
  const cancel = api.useMutation("post", "/v1/runs/{run_id}/cancel", {
    onSettled: () => refresh("/v1/runs"),
  });
  const [canEdit, own, agent] = [useCan(), ofRun(run.run_id), run.workflow_permanent_id];

  async function watch() {
    const [view] = await body(http.GET("/v1/runs/{run_id}/live", own));
    if (!view) throw new Error("The run has no browser open now.");
    window.open(view.url, "_blank", "noopener");
  }

  return (
    <>
      {agent && (
        <Button variant="default" component={Link} to={`/agents/${agent}`}>
          Open the agent
        </Button>
      )}
      {canEdit && !run.finished_at && (
        <>
          <Button variant="default" onClick={() => watch().catch(toastError)}>
            Watch live
          </Button>
          <Button variant="default" loading={cancel.isPending} onClick={() => cancel.mutate(own)}>
            Cancel run
          </Button>
        </>
      )}
      {canEdit && run.finished_at && (
        <Button variant="default" loading={retry.isPending} onClick={() => retry.mutate(own)}>
          Run again
        </Button>
      )}
      {canEdit && run.finished_at && agent && (
        <Button
          variant={run.status === "completed" ? "default" : "filled"}
          loading={rerun.isPending}
          onClick={() => rerun.mutate(own)}
        >
          Rerun what failed
        </Button>
      )}
    </>
  );
}
