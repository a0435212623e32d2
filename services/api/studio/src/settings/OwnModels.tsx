import { Button, Checkbox, NativeSelect, PasswordInput, TextInput } from "@mantine/core";
import { api, body, http, type Schemas } from "@/api/client";
import { confirm } from "@/ui/confirm";
import { change, openForm } from "@/ui/Form";
import { Section } from "@/ui/Page";
import { Rows } from "@/ui/Rows";
import { Loaded } from "@/ui/states";

type Config = Schemas["GivenConfig"];

const PROVIDERS: Config["provider"][] = [
  "anthropic",
  "openai",
  "gemini",
  "openrouter",
  "xai",
  "mistral",
  "deepseek",
  "groq",
  "openai_compatible",
  "ollama",
];

function add() {
  const fields = (
    <>
      <TextInput label="Name" name="display_name" required data-autofocus />
      <NativeSelect label="Provider" name="provider" data={PROVIDERS} />
      <TextInput label="The provider's model" name="model_name" required />
      <TextInput label="Address" name="api_base" description="For openai_compatible and ollama" />
      <PasswordInput label="Key" name="api_key" autoComplete="off" />
      <Checkbox label="Use it unless a run names another" name="is_default" defaultChecked />
    </>
  );
  openForm("Add your own model", "Add", fields, ({ api_key, is_default, ...named }) => {
    const config = { ...named, api_key: api_key || null, is_default: !!is_default } as Config;
    return body(http.POST("/v1/custom-llms", { body: { config } }));
  });
}

function remove({ id, config }: Schemas["OwnModelView"]) {
  const params = { path: { custom_llm_id: id } };
  confirm(`Remove ${config.display_name}?`, "Runs that name it will fail.", "Remove", () =>
    change(http.DELETE("/v1/custom-llms/{custom_llm_id}", { params })),
  );
}

export function OwnModels() {
  const models = api.useQuery("get", "/v1/custom-llms");
  return (
    <Section title="Your own models" actions={<Button onClick={add}>Add a model</Button>}>
      <Loaded query={models}>
        {({ custom_llms }) =>
          custom_llms.length > 0 && (
            <Rows
              rows={custom_llms}
              id={(row) => row.id}
              columns={{
                name: ({ config }) => config.display_name + (config.is_default ? " (default)" : ""),
                model: ({ config }) => `${config.provider}/${config.model_name}`,
              }}
              actions={(row) => ({ Remove: () => remove(row) })}
            />
          )
        }
      </Loaded>
    </Section>
  );
}
