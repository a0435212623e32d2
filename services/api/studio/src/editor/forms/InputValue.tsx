import { Group, TextInput } from "@mantine/core";
import { UploadButton, UploadName } from "@/ui/UploadButton";
import { useLocked } from "../store";
import { Choice, type Control, CredentialChoice, JsonOrText } from "./controls";

const YES_NO = [
  { value: "true", label: "Yes" },
  { value: "false", label: "No" },
];

/** A value for an input of that type. The api reads numbers from text, and names a bad one. */
export function InputValue({ type, ...control }: Control & { type: unknown }) {
  const { label, value, hint, onChange } = control;
  const locked = useLocked();
  if (type === "json") return <JsonOrText {...control} />;
  if (type === "credential_id") return <CredentialChoice {...control} />;
  if (type === "boolean")
    return (
      <Choice {...control} options={YES_NO} onChange={(now) => onChange(now && now === "true")} />
    );
  return (
    <div>
      <Group gap={4} wrap="nowrap">
        <TextInput
          aria-label={label}
          size="xs"
          flex={1}
          placeholder={hint}
          value={String(value ?? "")}
          error={control.invalid}
          readOnly={locked}
          onChange={(event) => onChange(event.target.value || undefined)}
        />
        {type === "file_url" && !locked && <UploadButton onStored={onChange} />}
      </Group>
      <UploadName uri={value} />
    </div>
  );
}
