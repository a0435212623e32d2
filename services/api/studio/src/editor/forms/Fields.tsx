/** A form for any object of the agent's JSON Schema. */

import {
  Button,
  Checkbox,
  Group,
  NumberInput,
  Paper,
  PasswordInput,
  Stack,
  Text,
} from "@mantine/core";
import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { isObject, type Path, startsWith, type Fields as Values, valueAt } from "../model/agent";
import { plain, type Schema } from "../model/schema";
import { type Fault, useAgent, useEditor, useEditorState, useLocked } from "../store";
import {
  AddButton,
  AgentChoice,
  Choice,
  type Control,
  CredentialChoice,
  JsonOrText,
  RemoveButton,
  Rows,
  Template,
} from "./controls";
import { InputValue } from "./InputValue";
import { ParameterKeys } from "./ParameterKeys";
import { Prose } from "./Prose";
import { GenerateSchema, QuickHeaders } from "./shortcuts";
import { ABOUT, isForOtherStorage, titleOf } from "./wording";

function useFaults(path: Path): Fault[] {
  return useEditorState((state) => state.faults).filter((fault) => startsWith(fault.path, path));
}

function FaultNotes({ faults }: { faults: Fault[] }) {
  return faults.map(({ place, message, suggestion, isWarning, path }) => {
    // "url is missing" needs no repeat of the description that stands beside it.
    const isBlank = message === `${path.at(-1)} is missing.`;
    return (
      <Text
        key={place + message}
        size="xs"
        c={isWarning ? "yellow" : "var(--mantine-color-error)"}
        mt={4}
        className="prose"
      >
        {isBlank
          ? `${titleOf(String(path.at(-1)))} can't be blank.`
          : `${message} ${suggestion ?? ""}`}
      </Text>
    );
  });
}

type FieldsProps = {
  schema: Schema;
  path: Path;
  /** Fields that are edited elsewhere. */
  omit?: string[];
  /** Which of the faults here that no field shows are shown at the top. */
  owns?: (fault: Fault) => boolean;
  /** Folds the rarer fields away. */
  folds?: (name: string) => boolean;
};

export function Fields({ schema, path, omit = [], owns, folds = () => false }: FieldsProps) {
  const values = (valueAt(useAgent(), path) ?? {}) as Values;
  const faults = useFaults(path);
  const [isOpen, setOpen] = useState(false);
  const { properties = {}, required = [] } = schema;
  const storage = ["storage_type", "download_target"].find((name) => name in properties);
  const isIdle = (name: string) =>
    storage &&
    values[name] == null &&
    isForOtherStorage(name, String(values[storage] ?? properties[storage].default));
  const rank = (name: string) =>
    required.includes(name)
      ? 0
      : name === "url"
        ? 1
        : name === storage
          ? 2
          : name === "parameter_keys"
            ? 4
            : 3;
  const names = Object.keys(properties)
    .filter((name) => !(omit.includes(name) || properties[name].const || isIdle(name)))
    .sort((one, other) => rank(one) - rank(other));
  const folded = names.filter((name) => folds(name) && !required.includes(name));
  const fieldOf = (fault: Fault) => String(fault.path[path.length]);
  const showsAll = isOpen || faults.some((fault) => folded.includes(fieldOf(fault)));
  const setCount = folded.filter((name) => values[name] != null).length;
  const field = (name: string) => (
    <Field
      key={name}
      schema={properties[name]}
      path={[...path, name]}
      required={required.includes(name)}
    />
  );
  const loose = faults.filter(
    (fault) =>
      (owns ? owns(fault) : !omit.includes(fieldOf(fault))) && !names.includes(fieldOf(fault)),
  );
  return (
    <Stack gap="sm">
      {loose.length > 0 && (
        <div>
          <FaultNotes faults={loose} />
        </div>
      )}
      {names.filter((name) => !folded.includes(name)).map(field)}
      {folded.length > 0 && (
        <Button
          variant="subtle"
          color="gray"
          size="compact-sm"
          w="fit-content"
          px={4}
          aria-expanded={showsAll}
          leftSection={showsAll ? <ChevronDown size={14} /> : <ChevronRight size={14} />}
          onClick={() => setOpen(!isOpen)}
        >
          Advanced{setCount ? ` (${setCount} set)` : ""}
        </Button>
      )}
      {showsAll && folded.map(field)}
    </Stack>
  );
}

type LabelledProps = {
  label: string;
  about?: string;
  required?: boolean;
  extra?: ReactNode;
  children: ReactNode;
};

export function Labelled({ label, about, required, extra, children }: LabelledProps) {
  return (
    <div>
      <Group justify="space-between" gap={4}>
        <Text size="sm" fw={550} className="prose">
          {label}
          {required && (
            <Text span c="var(--mantine-color-error)" aria-hidden>
              {" "}
              *
            </Text>
          )}
        </Text>
        {extra}
      </Group>
      <Text size="xs" c="dimmed" mb={4}>
        <Prose text={about ?? ""} />
      </Text>
      {children}
    </div>
  );
}

export function Field({
  path,
  required,
  ...given
}: {
  schema: Schema;
  path: Path;
  required?: boolean;
}) {
  const editor = useEditor();
  const locked = useLocked();
  const schema = { description: ABOUT[String(path.at(-1))], ...plain(editor.schema, given.schema) };
  const value = valueAt(useAgent(), path);
  const faults = useFaults(path);
  const name = String(path.at(-1));
  const label = titleOf(name);
  const onChange = (now: unknown) => editor.setValue(path, now);
  if (schema.type === "boolean") {
    const flip = (checked: boolean) => onChange(checked === !!schema.default ? undefined : checked);
    return (
      <div>
        <Checkbox
          size="xs"
          radius="sm"
          label={
            <Text span size="sm">
              {label}
            </Text>
          }
          description={
            schema.description && (
              <Text span size="xs">
                <Prose text={schema.description} />
              </Text>
            )
          }
          checked={!!(value ?? schema.default)}
          disabled={locked}
          onChange={(event) => flip(event.target.checked)}
        />
        <FaultNotes faults={faults} />
      </div>
    );
  }
  const hint =
    schema.default == null || typeof schema.default === "object" ? "" : String(schema.default);
  const control = {
    label,
    path,
    value,
    onChange,
    hint,
    invalid: faults.some((fault) => !fault.isWarning),
  };
  const extra =
    name === "headers" ? (
      <QuickHeaders path={path} />
    ) : (
      /^(data|json)_schema$/.test(name) && <GenerateSchema path={path} />
    );
  const item = schema.items && plain(editor.schema, schema.items);
  return (
    <Labelled label={label} about={schema.description} required={required} extra={!locked && extra}>
      {schema.properties ? (
        <div className="nested">
          <Fields
            schema={value == null && !required ? { ...schema, required: [] } : schema}
            path={path}
            omit={["criteria_type"]}
          />
        </div>
      ) : (
        <>
          {item?.properties ? (
            <Items {...control} item={item} />
          ) : (
            <Input {...control} schema={schema} />
          )}
          <FaultNotes
            faults={
              item?.properties ? faults.filter((each) => each.path.length === path.length) : faults
            }
          />
        </>
      )}
    </Labelled>
  );
}

function Items({ label, path, value, onChange, item }: Control & { item: Schema }) {
  const items = Array.isArray(value) ? value.filter(isObject) : [];
  return (
    <Stack gap={6}>
      {items.map((_, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: an item has nothing else that stays the same
        <Paper key={at} withBorder p="xs">
          <Group justify="flex-end" mb={-24}>
            <RemoveButton
              what={`${label} ${at + 1}`}
              onClick={() => onChange(items.length > 1 ? items.toSpliced(at, 1) : undefined)}
            />
          </Group>
          <Fields schema={item} path={[...path, at]} />
        </Paper>
      ))}
      <AddButton onClick={() => onChange([...items, {}])}>Add</AddButton>
    </Stack>
  );
}

const asOptions = (values: unknown[]) =>
  [...new Set(values.filter((each) => each !== null).map(String))].map((value) => ({
    value,
    label: value,
  }));

function Input({ schema, ...control }: Control & { schema: Schema }) {
  const agent = useAgent();
  const readOnly = useLocked();
  const { label, path, value, onChange, hint, invalid } = control;
  const name = String(path.at(-1));
  const common = { "aria-label": label, size: "xs", error: invalid, readOnly };
  if (name === "parameter_keys") return <ParameterKeys {...control} />;
  if (name === "workflow_permanent_id") return <AgentChoice {...control} />;
  if (name.endsWith("credential_id")) return <CredentialChoice {...control} />;
  if (name === "default_value")
    return (
      <InputValue {...control} type={valueAt(agent, path.with(-1, "workflow_parameter_type"))} />
    );
  if (name === "finally_block_label")
    return (
      <Choice
        {...control}
        options={asOptions(agent.workflow_definition.blocks.map((block) => block.label))}
      />
    );
  if (schema.enum) return <Choice {...control} options={asOptions(schema.enum)} />;
  if (schema.type === "integer" || schema.type === "number") {
    return (
      <NumberInput
        {...common}
        hideControls
        placeholder={hint}
        allowDecimal={schema.type === "number"}
        value={typeof value === "number" ? value : String(value ?? "")}
        onChange={(now) => onChange(now === "" ? undefined : now)}
      />
    );
  }
  if (/(_password|_passphrase|_secret_access_key|_account_key)$/.test(name)) {
    return (
      <PasswordInput
        {...common}
        autoComplete="new-password"
        value={String(value ?? "")}
        onChange={(event) => onChange(event.target.value || undefined)}
      />
    );
  }
  if (schema.type === "string") return <Template {...control} />;
  const isTexts =
    (value == null || typeof value === "object") &&
    Object.values(value ?? {}).every((each) => typeof each !== "object");
  if (isTexts && (schema.type === "array" || schema.type === "object"))
    return <Rows {...control} named={schema.type === "object"} />;
  return <JsonOrText {...control} />;
}
