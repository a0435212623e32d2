import { Repeat } from "lucide-react";
import { api } from "@/api/client";
import { Pager, steady, useListing } from "@/ui/listing";
import { Page } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { RoutineRows } from "./RoutineRows";

export default function RoutinesPage() {
  const listing = useListing();
  const params = { query: listing.paging };
  const routines = api.useQuery("get", "/v1/routines", { params }, steady);
  const empty = (
    <Empty icon={Repeat} title="Nothing is learned yet">
      A run that succeeds becomes a routine.
    </Empty>
  );
  return (
    <Page title="Routines" about="What Gofer has learned, and replays with no model call.">
      <Loaded query={routines} empty={empty}>
        {(rows) => <RoutineRows routines={rows} />}
      </Loaded>
      <Pager listing={listing} shown={routines.data?.length} />
    </Page>
  );
}
