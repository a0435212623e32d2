import { PasswordInput, Text, TextInput } from "@mantine/core";
import { body, http, type Schemas } from "@/api/client";
import { type Fields, Form } from "@/ui/Form";
import { toast } from "@/ui/toast";

async function saveAndTest({ model, api_key, base_url }: Fields) {
  const setting = { model, api_key: api_key || null, base_url: base_url || null };
  await http.PUT("/v1/model", { body: setting });
  toast(`${(await body(http.POST("/v1/model/test"))).model} answered.`);
}

export function ModelForm({ status }: { status: Schemas["ModelStatus"] }) {
  if (!status.can_change) {
    const now = status.models.length ? `It is ${status.models.join(", ")}. ` : "";
    return <Text size="sm">{now}The owner of this installation sets the model.</Text>;
  }
  return (
    <Form verb="Save and test" save={saveAndTest}>
      <TextInput
        label="Model"
        description="As LiteLLM names it: the provider, a slash, and the model."
        name="model"
        defaultValue={status.models[0]}
        required
      />
      <PasswordInput label="API key" name="api_key" autoComplete="off" />
      <TextInput
        label="Base URL"
        description="Only for a server of your own."
        name="base_url"
        type="url"
      />
    </Form>
  );
}
