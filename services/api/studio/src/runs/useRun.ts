import { useThrottledCallback } from "@mantine/hooks";
import { useEffect } from "react";
import { api, refresh, type Schemas } from "@/api/client";

export type Run = Schemas["RunView"];

/** A run, read again whenever its event stream announces something. */
export function useRun(runId: string) {
  const query = api.useQuery("get", "/v1/runs/{run_id}", ofRun(runId), { enabled: !!runId });
  const isOpen = !!query.data && !query.data.finished_at;
  const reread = useThrottledCallback(() => refresh("/v1/runs/{run_id}"), 400);
  useEffect(() => {
    if (!isOpen) return;
    const events = new EventSource(`/v1/runs/${runId}/events`);
    events.onmessage = reread;
    return () => {
      events.close();
      reread();
    };
  }, [runId, isOpen, reread]);
  return query;
}

export function ofRun(runId: string) {
  return { params: { path: { run_id: runId } } };
}
