import { MultiSelect } from "@mantine/core";
import { useCredentialChoices } from "@/api/choices";
import { type Agent, parametersOf, withParameter, withValue } from "../model/agent";
import { asName, freeName, takenNames } from "../model/names";
import { useAgent, useEditor, useLocked } from "../store";
import type { Control } from "./controls";

/** Gives the agent with a parameter for a stored credential, and that parameter's key. */
export function withCredential(agent: Agent, credential_id: string, name: string): [Agent, string] {
  const key = freeName(name, takenNames(agent));
  return [withParameter(agent, { parameter_type: "credential", key, credential_id }), key];
}

/** Offers stored credentials too, so that nobody has to declare a parameter first. */
export function ParameterKeys({ label, path, value, invalid }: Control) {
  const editor = useEditor();
  const parameters = parametersOf(useAgent());
  const chosen = [value ?? []].flat().map(String);
  const stored = useCredentialChoices().filter(
    (each) => !parameters.some(({ credential_id }) => credential_id === each.value),
  );
  const data = [
    {
      group: "This agent's",
      items: [...new Set([...parameters.map(({ key }) => key), ...chosen])],
    },
    { group: "Stored credentials", items: stored },
  ];
  function choose(keys: string[]) {
    const fresh = stored.find((each) => keys.includes(each.value));
    editor.edit((agent) => {
      if (!fresh) return withValue(agent, path, keys.length ? keys : undefined);
      const [declared, key] = withCredential(agent, fresh.value, asName(fresh.label));
      return withValue(declared, path, [...chosen, key]);
    });
  }
  return (
    <MultiSelect
      aria-label={label}
      size="xs"
      data={data}
      value={chosen}
      onChange={choose}
      searchable
      placeholder="Choose"
      nothingFoundMessage="Add one under Inputs, or on the Credentials page."
      error={invalid}
      readOnly={useLocked()}
    />
  );
}
