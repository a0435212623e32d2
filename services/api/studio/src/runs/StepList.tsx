import { Badge, Text } from "@mantine/core";
import { useVirtualizer } from "@tanstack/react-virtual";
import { Check, CircleAlert, Ellipsis, Repeat } from "lucide-react";
import { type KeyboardEvent, useEffect, useRef } from "react";
import { StatusBadge } from "@/ui/StatusBadge";
import { type Step, titleOf } from "./steps";

const ROW_PX = 32;

type Props = { steps: Step[]; at: number; choose: (step: Step) => void };

/** Only the rows in view exist, so thousands of steps scroll smoothly. */
export function StepList({ steps, at, choose }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const rows = useVirtualizer({
    count: steps.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 8,
  });
  useEffect(() => rows.scrollToIndex(at), [rows, at]);

  function move(event: KeyboardEvent) {
    const to = { ArrowUp: at - 1, ArrowDown: at + 1, Home: 0, End: steps.length - 1 }[event.key];
    if (to === undefined) return;
    event.preventDefault();
    if (steps[to]) choose(steps[to]);
  }

  const visible = rows.getVirtualItems();
  return (
    <div
      ref={scroller}
      className="steps"
      role="listbox"
      aria-label="Steps"
      aria-activedescendant={visible.some(({ index }) => index === at) ? steps[at].id : undefined}
      tabIndex={0}
      onKeyDown={move}
    >
      <div style={{ height: rows.getTotalSize(), paddingTop: visible[0]?.start }}>
        {visible.map(({ index }) => (
          // biome-ignore lint/a11y: the list has the focus and the keys
          <div
            key={steps[index].id}
            id={steps[index].id}
            role="option"
            aria-selected={index === at}
            onClick={() => choose(steps[index])}
            style={{ height: ROW_PX, paddingLeft: 10 + 14 * steps[index].depth }}
          >
            <Line step={steps[index]} />
          </div>
        ))}
      </div>
    </div>
  );
}

function Line({ step }: { step: Step }) {
  const { action, block } = step;
  return (
    <>
      {action && <Mark action={action} />}
      <Text size="sm" fw={action ? 400 : 600} flex={1} truncate>
        {titleOf(step)}
      </Text>
      {!action && <StatusBadge status={block.superseded ? "done_again" : block.status} />}
      {action?.committed && (
        <Badge color="violet" size="sm" flex="none">
          Sent
        </Badge>
      )}
    </>
  );
}

function Mark({ action }: { action: NonNullable<Step["action"]> }) {
  const [Icon, label, color] = action.error
    ? [CircleAlert, "Failed", "red-text"]
    : action.status !== "completed"
      ? [Ellipsis, action.status, "dimmed"]
      : action.replayed
        ? [Repeat, "Replayed", "dimmed"]
        : [Check, "Done", "teal-text"];
  return <Icon size={14} role="img" aria-label={label} color={`var(--mantine-color-${color})`} />;
}
