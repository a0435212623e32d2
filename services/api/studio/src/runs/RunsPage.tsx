import { Button, Group, NativeSelect } from "@mantine/core";
import { Play } from "lucide-react";
import { api } from "@/api/client";
import { inWords } from "@/ui/format";
import { Pager, SearchBox, steady, useListing } from "@/ui/listing";
import { Page } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { RunRows } from "./RunRows";

const STATUSES = [
  "queued",
  "running",
  "paused",
  "completed",
  "failed",
  "terminated",
  "timed_out",
  "canceled",
] as const;

export default function RunsPage() {
  const listing = useListing();
  const status = STATUSES.filter((each) => each === listing.get("status"));
  const agent_id = listing.get("agent") ?? undefined;
  const query = { ...listing.paging, search_key: listing.search, status, agent_id };
  const options = { ...steady, refetchInterval: 3000 };
  const runs = api.useQuery("get", "/v1/runs", { params: { query } }, options);
  const empty = listing.isNarrowed ? (
    <Empty title="No run matches" />
  ) : (
    <Empty icon={Play} title="Nothing has run yet">
      Type a goal on the home page, or run an agent.
    </Empty>
  );
  return (
    <Page title="Runs">
      <Group gap="xs">
        <SearchBox listing={listing} label="Search titles, URLs and inputs" />
        <NativeSelect
          aria-label="Status"
          value={status[0] ?? ""}
          onChange={(event) => listing.set("status", event.currentTarget.value)}
          data={[
            { value: "", label: "Any status" },
            ...STATUSES.map((value) => ({ value, label: inWords(value) })),
          ]}
        />
        {agent_id && (
          <Button variant="subtle" onClick={() => listing.set("agent", null)}>
            Show every agent's
          </Button>
        )}
      </Group>
      <Loaded query={runs} empty={empty}>
        {(rows) => <RunRows runs={rows} />}
      </Loaded>
      <Pager listing={listing} shown={runs.data?.length} />
    </Page>
  );
}
