import { Text } from "@mantine/core";
import type { Schemas } from "@/api/client";
import { took, when } from "@/ui/format";
import { RowLink, Rows } from "@/ui/Rows";
import { StatusBadge } from "@/ui/StatusBadge";

export function RunRows({ runs }: { runs: Schemas["RunSummary"][] }) {
  return (
    <Rows
      rows={runs}
      id={(run) => run.run_id}
      columns={{
        run: (run) => (
          <>
            <RowLink to={`/runs/${run.run_id}`}>{run.title || run.run_id}</RowLink>
            {run.failure_reason && (
              <Text size="xs" c="dimmed" lineClamp={1}>
                {run.failure_reason}
              </Text>
            )}
          </>
        ),
        status: (run) => <StatusBadge status={run.status} />,
        kind: (run) => (run.workflow_permanent_id ? "Agent" : "Task"),
        started: (run) => when(run.created_at),
        took: took,
      }}
    />
  );
}
