import { ScrollText } from "lucide-react";
import { api } from "@/api/client";
import { inWords, when } from "@/ui/format";
import { Pager, SearchBox, steady, useListing } from "@/ui/listing";
import { Page } from "@/ui/Page";
import { Rows } from "@/ui/Rows";
import { Empty, Loaded } from "@/ui/states";

export default function AuditPage() {
  const listing = useListing();
  const query = { ...listing.paging, target: listing.search };
  const log = api.useQuery("get", "/v1/audit", { params: { query } }, steady);
  return (
    <Page title="Audit log" about="Who changed what.">
      <SearchBox listing={listing} label="Search by id" />
      <Loaded query={log} empty={<Empty icon={ScrollText} title="No entries" />}>
        {(rows) => (
          <Rows
            rows={rows}
            id={(row) => row.audit_id}
            columns={{
              when: (row) => when(row.created_at),
              who: (row) => row.actor.split(" ").at(-1),
              what: (row) => inWords(row.action) + (row.status === 403 ? " (refused)" : ""),
              on: (row) => row.target,
              from: (row) => row.address,
            }}
          />
        )}
      </Loaded>
      <Pager listing={listing} shown={log.data?.length} />
    </Page>
  );
}
