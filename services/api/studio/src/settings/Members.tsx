import { Button, NativeSelect, TextInput } from "@mantine/core";
import { api, body, http, type Schemas } from "@/api/client";
import type { Role } from "@/auth/me";
import { showCopyable } from "@/ui/Copyable";
import { confirm } from "@/ui/confirm";
import { change, openForm } from "@/ui/Form";
import { when } from "@/ui/format";
import { Section } from "@/ui/Page";
import { Rows } from "@/ui/Rows";
import { Loaded } from "@/ui/states";

type Member = Schemas["MemberView"];

const PATH = "/v1/members/{member_id}";
const ROLES = [
  { value: "viewer", label: "Viewer: reads" },
  { value: "editor", label: "Editor: also builds and runs" },
  { value: "admin", label: "Admin: also manages members and keys" },
];

function showLink({ member, link }: Schemas["Invitation"]) {
  showCopyable("Their sign-in link", `Send it to ${member.email}. It works once.`, link);
}

function invite() {
  const fields = (
    <>
      <TextInput label="Email" name="email" type="email" required data-autofocus />
      <NativeSelect label="Role" name="role" data={ROLES} defaultValue="editor" />
    </>
  );
  openForm("Invite a member", "Invite", fields, ({ email, role }) =>
    body(http.POST("/v1/members", { body: { email, role: role as Role } })).then(showLink),
  );
}

function actionsOf(path: Member) {
  const params = { path };
  return {
    "Reset the password": () =>
      confirm("Reset the password?", `${path.email} is signed out.`, "Reset", () =>
        change(body(http.POST(`${PATH}/reset`, { params })).then(showLink)),
      ),
    Remove: () =>
      confirm(`Remove ${path.email}?`, "They are signed out at once.", "Remove", () =>
        change(http.DELETE(PATH, { params })),
      ),
  };
}

function RoleChoice(path: Member) {
  const give = (role: Role) => change(http.PATCH(PATH, { params: { path }, body: { role } }));
  return (
    <NativeSelect
      aria-label={`Role of ${path.email ?? "the owner"}`}
      size="xs"
      maw={280}
      data={ROLES}
      value={path.role}
      disabled={path.is_owner}
      onChange={(event) => give(event.currentTarget.value as Role)}
    />
  );
}

export function Members() {
  const members = api.useQuery("get", "/v1/members", { params: { query: { page_size: 500 } } });
  return (
    <Section title="Members" actions={<Button onClick={invite}>Invite a member</Button>}>
      <Loaded query={members}>
        {(rows) => (
          <Rows
            rows={rows}
            id={(row) => row.member_id}
            columns={{
              member: (row) => row.email ?? "The owner",
              role: RoleChoice,
              added: (row) => when(row.created_at),
            }}
            actions={(row) => (row.is_owner ? {} : actionsOf(row))}
          />
        )}
      </Loaded>
    </Section>
  );
}
