import { Badge } from "@mantine/core";
import { inWords } from "./format";

const COLORS: Record<string, string> = {
  completed: "teal",
  active: "teal",
  running: "blue",
  paused: "orange",
  held: "orange",
  unknown: "orange",
  failed: "red",
  terminated: "red",
  timed_out: "red",
};

export function StatusBadge({ status }: { status: string }) {
  return (
    <Badge color={COLORS[status] ?? "gray"} miw="max-content">
      {inWords(status)}
    </Badge>
  );
}
