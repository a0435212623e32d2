import { Alert, Button, Group, Stack, Text, TextInput } from "@mantine/core";
import { Hand } from "lucide-react";
import { useState } from "react";
import { api, refresh, type Schemas } from "@/api/client";
import { useCan } from "@/auth/me";
import { when } from "@/ui/format";

/** The approvals and questions that a run is waiting on. */
export function Pauses({ pauses }: { pauses: Schemas["PauseView"][] }) {
  const open = pauses.filter((pause) => !pause.answered_at && pause.url);
  return open.map((pause) => <Pause key={pause.pause_id} pause={pause} />);
}

function Pause({ pause }: { pause: Schemas["PauseView"] }) {
  const [comment, setComment] = useState("");
  const answering = api.useMutation("post", "/v1/runs/{run_id}/pauses/{pause_id}", {
    onSettled: () => refresh("/v1/runs"),
  });
  const answer = (answer: "yes" | "no") => () =>
    answering.mutate({ params: { path: pause }, body: { answer, comment } });
  return (
    <Alert color="orange" icon={<Hand size={16} />} title={`${pause.block_label} is waiting`}>
      <Stack gap="xs">
        <Text size="sm" className="prose">
          {pause.question}
        </Text>
        {useCan() && (
          <Group gap="xs">
            <TextInput
              aria-label={pause.kind === "help" ? "Your answer" : "Comment"}
              placeholder={pause.kind === "help" ? "Your answer" : "Comment"}
              size="xs"
              flex={1}
              value={comment}
              onChange={(event) => setComment(event.currentTarget.value)}
            />
            <Button onClick={answer("yes")} disabled={answering.isPending}>
              {pause.yes_label}
            </Button>
            <Button variant="default" onClick={answer("no")} disabled={answering.isPending}>
              {pause.no_label}
            </Button>
            {pause.live_url && (
              <Button variant="default" component="a" href={pause.live_url} target="_blank">
                Take over the browser
              </Button>
            )}
          </Group>
        )}
        <Text size="xs">It waits until {when(pause.expires_at)}.</Text>
      </Stack>
    </Alert>
  );
}
