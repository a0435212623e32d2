import { Anchor, Button, NativeSelect, Switch, TextInput } from "@mantine/core";
import { AppWindow } from "lucide-react";
import { useProfileChoices } from "@/api/choices";
import { api, http, type Schemas } from "@/api/client";
import { useCan } from "@/auth/me";
import { showCopyable } from "@/ui/Copyable";
import { confirm } from "@/ui/confirm";
import { change, openForm } from "@/ui/Form";
import { when } from "@/ui/format";
import { Pager, steady, useListing } from "@/ui/listing";
import { Page } from "@/ui/Page";
import { RowLink, Rows } from "@/ui/Rows";
import { StatusBadge } from "@/ui/StatusBadge";
import { Empty, Loaded } from "@/ui/states";

type Session = Schemas["SessionView"];

const PATH = "/v1/browser_sessions/{browser_session_id}";

function SessionFields() {
  const choices = useProfileChoices();
  return (
    <>
      <TextInput label="Start page" name="url" placeholder="https://" data-autofocus />
      <NativeSelect
        label="Profile"
        name="profile"
        data={[{ value: "", label: "None" }, ...choices]}
      />
      <TextInput label="Minutes" name="timeout" type="number" defaultValue={60} required />
    </>
  );
}

function open() {
  openForm("New session", "Open", <SessionFields />, ({ url, profile, timeout }) =>
    http.POST("/v1/browser_sessions", {
      body: { url: url || null, browser_profile_id: profile || null, timeout: +timeout },
    }),
  );
}

function saveProfile({ browser_session_id }: Session) {
  const field = <TextInput label="Name" name="name" required data-autofocus />;
  openForm("Save its sign-ins as a profile", "Save", field, ({ name }) =>
    http.POST("/v1/browser_profiles", { body: { name, browser_session_id } }),
  );
}

function actionsOf(path: Session) {
  const params = { path };
  const about = "Attach Playwright with connect_over_cdp, and send your API key as x-api-key.";
  return {
    "Extend by 30 minutes": () =>
      change(http.POST(`${PATH}/extend`, { params, body: { additional_minutes: 30 } })),
    "Save as a profile": () => saveProfile(path),
    "CDP address": () => showCopyable("CDP address", about, path.browser_address ?? ""),
    Close: () =>
      confirm("Close the session?", "A run that is using it fails.", "Close it", () =>
        change(http.POST(`${PATH}/close`, { params })),
      ),
  };
}

export default function SessionsPage() {
  const [listing, canEdit] = [useListing(), useCan()];
  const query = { ...listing.paging, include_ended: !!listing.get("ended") };
  const options = { ...steady, refetchInterval: 5000 };
  const sessions = api.useQuery("get", "/v1/browser_sessions", { params: { query } }, options);
  return (
    <Page
      title="Sessions"
      about="Browsers that stay open between runs. Sign in by hand in one, and save it as a profile."
      actions={canEdit && <Button onClick={open}>New session</Button>}
    >
      <Switch
        label="Show closed ones"
        checked={query.include_ended}
        onChange={() => listing.set("ended", query.include_ended ? null : "1")}
      />
      <Loaded query={sessions} empty={<Empty icon={AppWindow} title="No session is open" />}>
        {(rows) => (
          <Rows
            rows={rows}
            id={(row) => row.browser_session_id}
            columns={{
              session: (row) => row.browser_session_id,
              status: (row) => <StatusBadge status={row.status} />,
              "Used by": ({ runnable_id: id }) => id && <RowLink to={`/runs/${id}`}>A run</RowLink>,
              opened: (row) => when(row.started_at),
              ends: (row) => when(row.completed_at ?? row.expires_at),
              browser: (row) =>
                row.app_url && (
                  <Anchor href={row.app_url} target="_blank" inherit>
                    Live view
                  </Anchor>
                ),
            }}
            actions={(row) => (canEdit && !row.completed_at ? actionsOf(row) : {})}
          />
        )}
      </Loaded>
      <Pager listing={listing} shown={sessions.data?.length} />
    </Page>
  );
}
