import { Alert, Anchor, Badge, Group, SegmentedControl, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { counted, dollars, inWords } from "@/ui/format";
import { Recording } from "./Recording";
import { type Step, titleOf } from "./steps";
import { Value } from "./Value";

export function StepDetail({ step, picture }: { step: Step; picture?: string | null }) {
  const [medium, setMedium] = useState("Screenshot");
  const { block, action } = step;
  const error = action ? action.error : block.failure_reason;
  const calls = (action ? [action] : block.actions).filter((each) => each.model_calls);
  const sum = (name: "model_calls" | "cost_usd") =>
    calls.reduce((total, each) => total + (each[name] ?? 0), 0);
  return (
    <Stack gap="xs" p="sm" className="step" role="region" aria-label="Step" tabIndex={0}>
      <Group gap={6}>
        <Text fw={600} className="prose" flex="1 1 200px">
          {titleOf(step)}
        </Text>
        {!action && <Badge color="gray">{inWords(block.block_type)}</Badge>}
        {action?.replayed && <Badge color="teal">Replayed</Badge>}
        {!action && block.kept && <Badge color="gray">Kept from the earlier run</Badge>}
        {calls.length > 0 && (
          <Badge color="blue">
            {counted(sum("model_calls"), "model call")}
            {sum("cost_usd") > 0 && `, ${dollars(sum("cost_usd"))}`}
          </Badge>
        )}
        {picture && (
          <SegmentedControl
            size="xs"
            aria-label="Show"
            data={["Screenshot", "Video"]}
            value={medium}
            onChange={setMedium}
          />
        )}
      </Group>
      {action?.reasoning && (
        <Text size="sm" c="dimmed" className="prose">
          {action.reasoning}
        </Text>
      )}
      {error && (
        <Alert color="red" className="prose" role="note">
          {error}
        </Alert>
      )}
      {!action && block.output !== null && <Value value={block.output} />}
      {!action && block.output_url && (
        <Anchor href={block.output_url} size="sm" download={`${block.label}.json`}>
          Download its output, which is too large to show
        </Anchor>
      )}
      {picture &&
        (medium === "Video" ? (
          <Recording runId={block.workflow_run_id} at={(action ?? block).created_at} />
        ) : (
          <img className="picture" src={`/v1/artifacts/${picture}/content`} alt="The page then" />
        ))}
    </Stack>
  );
}
