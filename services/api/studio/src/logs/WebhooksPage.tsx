import { Text } from "@mantine/core";
import { Webhook } from "lucide-react";
import { api, http } from "@/api/client";
import { useCan } from "@/auth/me";
import { change } from "@/ui/Form";
import { when } from "@/ui/format";
import { Pager, steady, useListing } from "@/ui/listing";
import { Page } from "@/ui/Page";
import { RowLink, Rows } from "@/ui/Rows";
import { Empty, Loaded } from "@/ui/states";

function redeliver(path: { delivery_id: string }) {
  return change(http.POST("/v1/webhooks/deliveries/{delivery_id}/redeliver", { params: { path } }));
}

export default function WebhooksPage() {
  const [listing, canEdit] = [useListing(), useCan()];
  const params = { query: listing.paging };
  const log = api.useQuery("get", "/v1/webhooks/deliveries", { params }, steady);
  return (
    <Page title="Webhooks" about="Each attempt at a delivery.">
      <Loaded query={log} empty={<Empty icon={Webhook} title="No webhooks were sent" />}>
        {(rows) => (
          <Rows
            rows={rows}
            id={(row) => row.delivery_id}
            columns={{
              when: (row) => when(row.created_at),
              of: ({ run_id, type }) =>
                run_id ? <RowLink to={`/runs/${run_id}`}>{run_id}</RowLink> : type,
              to: (row) => row.url,
              result: ({ error }) => (
                <Text inherit c={error ? "red" : undefined}>
                  {error ?? "Delivered"}
                </Text>
              ),
            }}
            actions={(row) => ({ "Send again": canEdit && (() => redeliver(row)) })}
          />
        )}
      </Loaded>
      <Pager listing={listing} shown={log.data?.length} />
    </Page>
  );
}
