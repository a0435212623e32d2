import { Button, TextInput } from "@mantine/core";
import { api, body, http } from "@/api/client";
import { showCopyable } from "@/ui/Copyable";
import { confirm } from "@/ui/confirm";
import { change, openForm } from "@/ui/Form";
import { when } from "@/ui/format";
import { Section } from "@/ui/Page";
import { Rows } from "@/ui/Rows";
import { Loaded } from "@/ui/states";

function make() {
  const field = <TextInput label="Name" name="name" required data-autofocus />;
  openForm("New API key", "Make it", field, async ({ name }) => {
    const { api_key } = await body(http.POST("/v1/api_keys", { body: { name } }));
    showCopyable("Your new key", "Copy it now. It is not shown again.", api_key);
  });
}

function revoke(path: { api_key_id: string; name: string }) {
  confirm(
    `Revoke ${path.name || "the key"}?`,
    "Programs that use it are refused from now on.",
    "Revoke",
    () => change(http.DELETE("/v1/api_keys/{api_key_id}", { params: { path } })),
  );
}

export function ApiKeys() {
  const keys = api.useQuery("get", "/v1/api_keys", { params: { query: { page_size: 500 } } });
  return (
    <Section title="API keys" actions={<Button onClick={make}>New API key</Button>}>
      <Loaded query={keys}>
        {(rows) => (
          <Rows
            rows={rows}
            id={(row) => row.api_key_id}
            columns={{
              name: (row) => row.name || "Unnamed",
              key: (row) => row.ending && `…${row.ending}`,
              made: (row) => when(row.created_at),
            }}
            actions={(row) => ({ Revoke: () => revoke(row) })}
          />
        )}
      </Loaded>
    </Section>
  );
}
