import { Button } from "@mantine/core";
import { modals } from "@mantine/modals";
import { KeyRound } from "lucide-react";
import { api, http, type Schemas } from "@/api/client";
import { useCan } from "@/auth/me";
import { confirm } from "@/ui/confirm";
import { change } from "@/ui/Form";
import { inWords } from "@/ui/format";
import { Pager, SearchBox, steady, useListing } from "@/ui/listing";
import { Page } from "@/ui/Page";
import { Rows } from "@/ui/Rows";
import { Empty, Loaded } from "@/ui/states";
import { CredentialForm, KINDS } from "./CredentialForm";

type Credential = Schemas["CredentialView"];

function edit(stored?: Credential) {
  const title = stored ? `Replace ${stored.name}` : "New credential";
  modals.open({ title, children: <CredentialForm stored={stored} /> });
}

function remove(path: Credential) {
  confirm(`Delete ${path.name}?`, "Agents and schedules that use it will fail.", "Delete", () =>
    change(http.POST("/v1/credentials/{credential_id}/delete", { params: { path } })),
  );
}

function account({ credential }: Credential) {
  if ("username" in credential) return credential.username;
  return "last_four" in credential ? `Ends in ${credential.last_four}` : credential.secret_label;
}

function secondFactor({ credential }: Credential) {
  return "totp_type" in credential && credential.totp_type !== "none"
    ? inWords(credential.totp_type)
    : "";
}

export default function CredentialsPage() {
  const [listing, canEdit] = [useListing(), useCan()];
  const query = { ...listing.paging, search: listing.search };
  const credentials = api.useQuery("get", "/v1/credentials", { params: { query } }, steady);
  return (
    <Page
      title="Credentials"
      about="Kept in Vault. No model, log, screenshot or member can read them."
      actions={canEdit && <Button onClick={() => edit()}>New credential</Button>}
    >
      <SearchBox listing={listing} label="Search names and usernames" />
      <Loaded query={credentials} empty={<Empty icon={KeyRound} title="No credentials" />}>
        {(rows) => (
          <Rows
            rows={rows}
            id={(row) => row.credential_id}
            columns={{
              name: (row) => row.name,
              kind: (row) => KINDS[row.credential_type],
              account: account,
              "Second factor": secondFactor,
              sites: (row) => row.origins.join(", "),
            }}
            actions={(row) => ({
              Replace: canEdit && (() => edit(row)),
              Delete: canEdit && (() => remove(row)),
            })}
          />
        )}
      </Loaded>
      <Pager listing={listing} shown={credentials.data?.length} />
    </Page>
  );
}
