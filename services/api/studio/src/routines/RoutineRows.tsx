import { Badge, Text } from "@mantine/core";
import { useNavigate } from "react-router";
import { body, http, type Schemas } from "@/api/client";
import { useCan } from "@/auth/me";
import { confirm } from "@/ui/confirm";
import { change } from "@/ui/Form";
import { when } from "@/ui/format";
import { Inline, RowLink, Rows } from "@/ui/Rows";
import { StatusBadge } from "@/ui/StatusBadge";
import { saveFile } from "@/ui/saveFile";
import { toastError } from "@/ui/toast";

export type Routine = Schemas["RoutineSummary"];

const PATH = "/v1/routines/{routine_id}";

export function tell(verb: "approve" | "pin" | "unpin" | "rollback", path: Routine) {
  return change(http.POST(`${PATH}/${verb}`, { params: { path } }));
}

export function exportScript(path: { routine_id: string }) {
  return body(http.GET(`${PATH}/script`, { params: { path }, parseAs: "text" }))
    .then((script) => saveFile(`${path.routine_id}.py`, script))
    .catch(toastError);
}

export function RoutineRows({ routines }: { routines: Routine[] }) {
  const [canEdit, navigate] = [useCan(), useNavigate()];

  function remove(path: Routine) {
    const text = "Without an active version, the next run asks the model again.";
    confirm(`Delete version ${path.version}?`, text, "Delete", () =>
      change(http.DELETE(PATH, { params: { path } }).then(() => navigate("/routines"))),
    );
  }

  return (
    <Rows
      rows={routines}
      id={(row) => row.routine_id}
      columns={{
        goal: (row) => (
          <>
            <RowLink to={`/routines/${row.routine_id}`}>{row.goal}</RowLink>
            <Text size="xs" c="dimmed" truncate>
              {row.url}
            </Text>
          </>
        ),
        version: (row) => row.version,
        status: (row) => (
          <Inline>
            <StatusBadge status={row.status} />
            {row.pinned && <Badge>Pinned</Badge>}
          </Inline>
        ),
        steps: (row) => row.step_count,
        learned: (row) => when(row.created_at),
      }}
      actions={(row) => ({
        Approve: canEdit && row.status === "held" && (() => tell("approve", row)),
        Pin: canEdit && !row.pinned && (() => tell("pin", row)),
        Unpin: canEdit && row.pinned && (() => tell("unpin", row)),
        "Roll back to it": canEdit && row.status === "superseded" && (() => tell("rollback", row)),
        "Export a script": () => exportScript(row),
        Delete: canEdit && (() => remove(row)),
      })}
    />
  );
}
