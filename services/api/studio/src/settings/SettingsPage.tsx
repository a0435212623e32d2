import { Box } from "@mantine/core";
import { api } from "@/api/client";
import { Page, Section } from "@/ui/Page";
import { Loaded } from "@/ui/states";
import { ApiKeys } from "./ApiKeys";
import { Members } from "./Members";
import { ModelForm } from "./ModelForm";
import { OwnModels } from "./OwnModels";

export default function SettingsPage() {
  const model = api.useQuery("get", "/v1/model");
  return (
    <Page title="Settings">
      <Members />
      <ApiKeys />
      <Section title="Model">
        <Box maw={520}>
          <Loaded query={model}>{(status) => <ModelForm status={status} />}</Loaded>
        </Box>
      </Section>
      <OwnModels />
    </Page>
  );
}
