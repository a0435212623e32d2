import { Group, MultiSelect, Paper, Text, Textarea, TextInput } from "@mantine/core";
import { lazy, Suspense, useState } from "react";
import { useNavigate } from "react-router";
import { useCredentialChoices } from "@/api/choices";
import { api, body, http } from "@/api/client";
import { useCan } from "@/auth/me";
import { RunRows } from "@/runs/RunRows";
import { ModelForm } from "@/settings/ModelForm";
import { type Fields, Form } from "@/ui/Form";
import { Page, Section } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";

const Examples = lazy(() => import("./Examples"));

export default function HomePage() {
  const canEdit = useCan();
  const model = api.useQuery("get", "/v1/model").data;
  const runs = api.useQuery("get", "/v1/runs", { params: { query: { page_size: 5 } } });
  return (
    <Page title="What should Gofer do?">
      {model?.models.length === 0 && (
        <Section title="First, connect a model">
          <Paper withBorder p="md">
            <Text size="sm" c="dimmed" mb="sm">
              It works out a job the first time. Later runs replay the job without it.
            </Text>
            <ModelForm status={model} />
          </Paper>
        </Section>
      )}
      {canEdit && <Goal />}
      {canEdit && (
        <Section title="Or start from an example">
          <Suspense>
            <Examples />
          </Suspense>
        </Section>
      )}
      <Section title="Recent runs">
        <Loaded query={runs} empty={<Empty title="Nothing has run yet" />}>
          {(rows) => <RunRows runs={rows} />}
        </Loaded>
      </Section>
    </Page>
  );
}

function Goal() {
  const navigate = useNavigate();
  const [credential_ids, setCredentialIds] = useState<string[]>([]);

  async function start({ prompt, url }: Fields) {
    // Whoever starts it is watching, so it may ask them.
    const task = { prompt, url: url.trim() || null, credential_ids, ask_person: {} };
    const run = await body(http.POST("/v1/run/tasks", { body: task }));
    await navigate(`/runs/${run.run_id}`);
  }

  return (
    <Paper withBorder p="md">
      <Form verb="Run" save={start}>
        <Textarea
          label="Goal"
          name="prompt"
          placeholder="Sign in and download the newest invoice"
          rows={3}
          required
          withAsterisk={false}
          onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
            if (key === "Enter" && (ctrlKey || metaKey)) currentTarget.form?.requestSubmit();
          }}
        />
        <Group grow align="flex-start">
          <TextInput label="Start page" name="url" placeholder="https://" inputMode="url" />
          <MultiSelect
            label="Credentials that it may use"
            data={useCredentialChoices()}
            value={credential_ids}
            onChange={setCredentialIds}
            nothingFoundMessage="None is stored"
            searchable
          />
        </Group>
      </Form>
    </Paper>
  );
}
