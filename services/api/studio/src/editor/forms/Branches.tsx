import { Group, Paper, Stack, Text } from "@mantine/core";
import { ArrowUp } from "lucide-react";
import { IconButton } from "@/ui/IconButton";
import { branchName } from "../canvas/nodes";
import type { Block, Branch, Path } from "../model/agent";
import { removeBranch } from "../model/edits";
import { useEditor, useLocked } from "../store";
import { AddButton, RemoveButton } from "./controls";
import { Field } from "./Fields";

export function Branches({ block, path }: { block: Block; path: Path }) {
  const editor = useEditor();
  const locked = useLocked();
  const branches = block.branch_conditions ?? [];
  const at = [...path, "branch_conditions"];
  const set = (now: Branch[]) => editor.setValue(at, now);
  const { Branch, Condition } = editor.schema.$defs ?? {};
  const otherwise = branches.findIndex((branch) => branch.is_default);
  return (
    <Stack gap={6}>
      {branches.map((branch, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a branch is known by its place
        <Paper key={index} withBorder p="xs">
          <Group gap={0}>
            <Text size="sm" fw={600} flex={1}>
              {branchName(branch, index)}
            </Text>
            {index > 0 && !branch.is_default && !locked && (
              <IconButton
                label="Try this branch earlier"
                icon={ArrowUp}
                onClick={() => set(branches.toSpliced(index - 1, 2, branch, branches[index - 1]))}
              />
            )}
            {branches.length > 1 && (
              <RemoveButton
                what={`branch ${index + 1} and its blocks`}
                onClick={() => editor.edit((agent) => removeBranch(agent, block.label, index))}
              />
            )}
          </Group>
          {!branch.is_default && (
            <Stack gap="xs">
              <Field
                schema={Condition.properties?.expression ?? {}}
                path={[...at, index, "criteria", "expression"]}
                required
              />
              <Field
                schema={{ ...Branch.properties?.description, description: "The name of its tab." }}
                path={[...at, index, "description"]}
              />
            </Stack>
          )}
        </Paper>
      ))}
      <Group gap={4}>
        <AddButton
          onClick={() =>
            set(
              branches.toSpliced(otherwise < 0 ? branches.length : otherwise, 0, {
                criteria: { expression: "" },
              }),
            )
          }
        >
          Add a branch
        </AddButton>
        {otherwise < 0 && (
          <AddButton onClick={() => set([...branches, { is_default: true }])}>
            Add “Otherwise”
          </AddButton>
        )}
      </Group>
    </Stack>
  );
}
