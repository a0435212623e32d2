import { Button, Code, CopyButton, Group, Stack, Text } from "@mantine/core";
import { modals } from "@mantine/modals";

export function showCopyable(title: string, about: string, value: string): void {
  const children = (
    <Stack gap="sm">
      <Text size="sm">{about}</Text>
      <Code block className="prose">
        {value}
      </Code>
      <Group justify="flex-end">
        <CopyButton value={value}>
          {({ copied, copy }) => <Button onClick={copy}>{copied ? "Copied" : "Copy"}</Button>}
        </CopyButton>
      </Group>
    </Stack>
  );
  modals.open({ title, children });
}
