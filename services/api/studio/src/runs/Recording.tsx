import { Button, Group, Stack } from "@mantine/core";
import { useEffect, useRef, useState } from "react";
import { api, type Schemas } from "@/api/client";
import { secondsBetween } from "@/ui/format";
import { Empty, Loaded } from "@/ui/states";
import { ofRun } from "./useRun";

const LAST_FRAME_S = 1; // a video holds its last frame this long

/** The run's video, at the moment `at`. Each browser that the run opened has its own. */
export function Recording({ runId, at }: { runId: string; at: string }) {
  const params = { ...ofRun(runId).params, query: { artifact_type: ["recording"] } };
  const videos = api.useQuery("get", "/v1/runs/{run_id}/artifacts", { params });
  const empty = <Empty title="No video">A video is stored when its browser closes.</Empty>;
  return (
    <Loaded query={videos} empty={empty}>
      {(all) => <Player videos={all} at={at} />}
    </Loaded>
  );
}

function Player({ videos, at }: { videos: Schemas["ArtifactView"][]; at: string }) {
  const [skipped, setSkipped] = useState(0);
  const first = videos.findIndex((video) => secondsBetween(at, video.created_at) >= 0);
  const index = (Math.max(first, 0) + skipped) % videos.length;
  const { artifact_id, created_at } = videos[index];
  const player = useRef<HTMLVideoElement>(null);
  const [length, setLength] = useState(0);
  useEffect(() => {
    // It was stored as it ended, so a moment is found from its end.
    const time = length - LAST_FRAME_S - secondsBetween(at, created_at);
    if (player.current && length) player.current.currentTime = Math.max(0, time);
  }, [at, created_at, length]);
  return (
    <Stack gap="xs">
      <video
        ref={player}
        className="picture"
        aria-label="The run's video"
        src={`/v1/artifacts/${artifact_id}/content`}
        controls
        muted
        onLoadedMetadata={(event) => setLength(event.currentTarget.duration)}
      />
      {videos.length > 1 && (
        <Group>
          <Button variant="default" onClick={() => setSkipped(skipped + 1)}>
            Browser {index + 1} of {videos.length}: show the next
          </Button>
        </Group>
      )}
    </Stack>
  );
}
