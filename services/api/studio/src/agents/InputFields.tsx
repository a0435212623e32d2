import { NativeSelect, Textarea, TextInput } from "@mantine/core";
import { useState } from "react";
import { useCredentialChoices } from "@/api/choices";
import type { Fields } from "@/ui/Form";
import { UploadButton, UploadName } from "@/ui/UploadButton";

/** An agent's parameter, as its file has it. */
export type Parameter = {
  key: string;
  parameter_type?: string;
  workflow_parameter_type?: string;
  description?: string | null;
  default_value?: unknown;
};

const PREFIX = "input.";

/** The inputs among a form's fields. The API converts their text, and fills in defaults. */
export function inputsOf(fields: Fields): Fields {
  const given = Object.entries(fields).filter(([name, text]) => name.startsWith(PREFIX) && text);
  return Object.fromEntries(given.map(([name, text]) => [name.slice(PREFIX.length), text]));
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : value == null ? "" : JSON.stringify(value);
}

type Props = { parameters: Parameter[]; values?: Record<string, unknown> };

/** A field for each value that a run is given. Goes in a `Form`. */
export function InputFields({ parameters, values = {} }: Props) {
  return parameters
    .filter((each) => each.workflow_parameter_type)
    .map((each) => <Input key={each.key} parameter={each} first={asText(values[each.key])} />);
}

function Input({ parameter, first }: { parameter: Parameter; first: string }) {
  const [value, setValue] = useState(first);
  const credentials = useCredentialChoices();
  const usual = asText(parameter.default_value);
  const props = {
    label: parameter.key,
    description: parameter.description,
    name: PREFIX + parameter.key,
    required: parameter.default_value == null,
    value,
    onChange: (event: { currentTarget: { value: string } }) => setValue(event.currentTarget.value),
  };
  const choose = (choices: { value: string; label: string }[]) => {
    const known = !value || choices.some((choice) => choice.value === value);
    const blank = { value: "", label: usual ? `The default (${usual})` : "" };
    return <NativeSelect {...props} data={[blank, ...choices, ...(known ? [] : [value])]} />;
  };
  switch (parameter.workflow_parameter_type) {
    case "credential_id":
      return choose(credentials);
    case "boolean":
      return choose(["true", "false"].map((value) => ({ value, label: value })));
    case "json":
      return <Textarea {...props} placeholder={usual || "JSON"} rows={3} resize="vertical" />;
    case "file_url": {
      const button = <UploadButton onStored={setValue} />;
      const hint = usual || "A URL, or upload a file";
      return (
        <div>
          <TextInput {...props} placeholder={hint} rightSection={button} />
          <UploadName uri={value} />
        </div>
      );
    }
    default:
      return <TextInput {...props} placeholder={usual} />;
  }
}
