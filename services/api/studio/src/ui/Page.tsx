import { Container, Group, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";

type Props = { title: string; about?: ReactNode; actions?: ReactNode; children: ReactNode };

export function Page({ title, about, actions, children }: Props) {
  useDocumentTitle(`${title} · Gofer`);
  return (
    <Container size={1200} px="xl" py="lg">
      <Stack>
        <Group justify="space-between" align="flex-start" wrap="nowrap">
          <Stack gap={2} miw={0}>
            <Title order={1} size="h3">
              {title}
            </Title>
            {about && (
              <Text size="sm" c="dimmed" component="div">
                {about}
              </Text>
            )}
          </Stack>
          <Group gap="xs" wrap="nowrap" flex="none">
            {actions}
          </Group>
        </Group>
        {children}
      </Stack>
    </Container>
  );
}

type SectionProps = { title: string; actions?: ReactNode; children: ReactNode };

export function Section({ title, actions, children }: SectionProps) {
  return (
    <Stack component="section" gap="xs" mt="xs" aria-label={title}>
      <Group justify="space-between">
        <Title order={2} size="h6">
          {title}
        </Title>
        {actions}
      </Group>
      {children}
    </Stack>
  );
}
