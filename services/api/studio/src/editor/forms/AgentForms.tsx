/** The forms for what belongs to the whole agent. */

import { Button, Group, Menu, Paper, Stack, Text } from "@mantine/core";
import { ChevronDown, Plus } from "lucide-react";
import { inputsOf, PARAMETERS, parametersOf, withParameter } from "../model/agent";
import { freeName, takenNames } from "../model/names";
import { kinds } from "../model/schema";
import { start } from "../running";
import { isDirty, useAgent, useEditor, useEditorState, useLocked } from "../store";
import { RemoveButton } from "./controls";
import { Fields, Labelled } from "./Fields";
import { InputValue } from "./InputValue";
import { NameInput } from "./NameInput";
import { Prose } from "./Prose";
import { isAdvanced, titleOf } from "./wording";

const COMMON_SETTINGS = [
  "description",
  "webhook_callback_url",
  "max_elapsed_time_minutes",
  "budget",
  "persist_browser_session",
  "run_sequentially",
];

export function InputsForm() {
  const editor = useEditor();
  const locked = useLocked();
  const parameters = parametersOf(useAgent());
  const schemas = kinds(editor.schema, "parameter_type");
  function add(parameter_type: string) {
    const isInput = parameter_type === "workflow";
    editor.edit((agent) => {
      const key = freeName(isInput ? "input" : parameter_type, takenNames(agent));
      return withParameter(agent, {
        parameter_type,
        key,
        ...(isInput && { workflow_parameter_type: "string" }),
      });
    });
  }
  return (
    <Stack gap="sm">
      <Text size="sm" c="dimmed">
        <Prose text="Values that each run is given, and the credentials that it may use. Write `{{ key }}` in any block." />
      </Text>
      {parameters.map(({ key, parameter_type = "workflow" }, at) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: renaming must not take the focus away
        <Paper key={at} withBorder p="sm" role="group" aria-label={key}>
          <Group gap="xs" mb="xs" align="flex-start" wrap="nowrap">
            <NameInput label="Key" name={key} />
            {parameter_type !== "workflow" && (
              <Text size="xs" c="dimmed" mt={6}>
                {titleOf(parameter_type)}
              </Text>
            )}
            <RemoveButton
              what={key}
              onClick={() => editor.setValue(PARAMETERS, parameters.toSpliced(at, 1))}
            />
          </Group>
          <Fields
            schema={schemas.get(parameter_type) ?? {}}
            path={[...PARAMETERS, at]}
            omit={["key"]}
            owns={() => true}
            folds={isAdvanced}
          />
        </Paper>
      ))}
      {!locked && (
        <Group gap="xs">
          <Button leftSection={<Plus size={14} />} onClick={() => add("workflow")}>
            Add an input
          </Button>
          <Menu>
            <Menu.Target>
              <Button variant="default" rightSection={<ChevronDown size={14} />}>
                Add a credential or secret
              </Button>
            </Menu.Target>
            <Menu.Dropdown>
              {[...new Set(["credential", ...schemas.keys()])]
                .filter((type) => type !== "workflow")
                .map((type) => (
                  <Menu.Item key={type} onClick={() => add(type)}>
                    {titleOf(type)}
                  </Menu.Item>
                ))}
            </Menu.Dropdown>
          </Menu>
        </Group>
      )}
    </Stack>
  );
}

export function SettingsForm() {
  const { schema } = useEditor();
  return (
    <Stack gap="sm">
      <Fields
        schema={schema}
        path={[]}
        omit={["workflow_definition"]}
        folds={(name) => !COMMON_SETTINGS.includes(name)}
      />
      <Fields
        schema={schema.$defs?.AgentDefinition ?? {}}
        path={["workflow_definition"]}
        omit={["version", "blocks", "parameters"]}
      />
    </Stack>
  );
}

export function RunForm() {
  const editor = useEditor();
  const given = useEditorState((state) => state.bench.inputs);
  const trial = useEditorState((state) => state.trial);
  const busy = useEditorState((state) => !!state.busy);
  const saves = useEditorState(isDirty) && !trial;
  return (
    <Stack
      gap="sm"
      component="form"
      onSubmit={(event) => {
        event.preventDefault();
        void start(editor, trial);
      }}
    >
      {inputsOf(useAgent()).map(
        ({ key, description, default_value: preset, workflow_parameter_type: type }) => (
          <Labelled
            key={key}
            label={key}
            about={String(description ?? "")}
            required={preset == null}
          >
            <InputValue
              label={key}
              path={[]}
              type={type}
              value={given[key]}
              hint={typeof preset === "string" ? preset : JSON.stringify(preset ?? undefined)}
              onChange={(value) =>
                editor.setBench({ inputs: { ...editor.get().bench.inputs, [key]: value } })
              }
            />
          </Labelled>
        ),
      )}
      <Button ml="auto" loading={busy} type="submit">
        {saves ? "Save and run" : "Run"}
      </Button>
    </Stack>
  );
}
