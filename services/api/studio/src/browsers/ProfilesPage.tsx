import { TextInput } from "@mantine/core";
import { IdCard } from "lucide-react";
import { api, http, type Schemas } from "@/api/client";
import { useCan } from "@/auth/me";
import { confirm } from "@/ui/confirm";
import { change, openForm } from "@/ui/Form";
import { when } from "@/ui/format";
import { Pager, SearchBox, steady, useListing } from "@/ui/listing";
import { Page } from "@/ui/Page";
import { RowLink, Rows } from "@/ui/Rows";
import { Empty, Loaded } from "@/ui/states";

const PATH = "/v1/browser_profiles/{profile_id}";

function actionsOf(profile: Schemas["ProfileView"]) {
  const params = { path: { profile_id: profile.browser_profile_id } };
  const field = <TextInput label="Name" name="name" defaultValue={profile.name} required />;
  return {
    Rename: () =>
      openForm("Rename", "Save", field, ({ name }) => http.PATCH(PATH, { params, body: { name } })),
    Delete: () =>
      confirm(`Delete ${profile.name}?`, "Its sign-ins are forgotten.", "Delete", () =>
        change(http.DELETE(PATH, { params })),
      ),
  };
}

export default function ProfilesPage() {
  const [listing, canEdit] = [useListing(), useCan()];
  const query = { ...listing.paging, search_key: listing.search };
  const profiles = api.useQuery("get", "/v1/browser_profiles", { params: { query } }, steady);
  const empty = (
    <Empty icon={IdCard} title="No profiles">
      Save one from a session, or let an agent keep its own.
    </Empty>
  );
  return (
    <Page title="Profiles" about="Saved cookies and storage, so that a run starts signed in.">
      <SearchBox listing={listing} label="Search profiles" />
      <Loaded query={profiles} empty={empty}>
        {(rows) => (
          <Rows
            rows={rows}
            id={(row) => row.browser_profile_id}
            columns={{
              name: (row) => row.name,
              id: (row) => row.browser_profile_id,
              "Kept by": ({ workflow_permanent_id: id }) =>
                id && <RowLink to={`/agents/${id}`}>An agent</RowLink>,
              saved: (row) => when(row.saved_at),
            }}
            actions={(row) => (canEdit ? actionsOf(row) : {})}
          />
        )}
      </Loaded>
      <Pager listing={listing} shown={profiles.data?.length} />
    </Page>
  );
}
