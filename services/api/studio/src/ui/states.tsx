import { Button, Center, Loader, Stack, Text, ThemeIcon } from "@mantine/core";
import { CircleAlert, Inbox, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "./toast";

export function Loading() {
  return (
    <Center p="xl" h="100%" role="status" aria-label="Loading" className="late">
      <Loader size="sm" />
    </Center>
  );
}

type EmptyProps = {
  title: string;
  icon?: LucideIcon;
  color?: string;
  children?: ReactNode;
  action?: ReactNode;
};

export function Empty({ title, icon: Icon = Inbox, color = "gray", children, action }: EmptyProps) {
  return (
    <Stack align="center" justify="center" gap={8} p="xl" h="100%" ta="center">
      <ThemeIcon variant="light" color={color} size={40} radius="md">
        <Icon size={20} />
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      {children && (
        <Text size="sm" c="dimmed" maw={420} className="prose">
          {children}
        </Text>
      )}
      {action}
    </Stack>
  );
}

export function Failed({ error, retry }: { error: unknown; retry?: () => unknown }) {
  const again = retry && (
    <Button variant="default" onClick={() => retry()}>
      Try again
    </Button>
  );
  return (
    <div role="alert">
      <Empty title="This didn't load" icon={CircleAlert} color="red" action={again}>
        {messageOf(error)}
      </Empty>
    </div>
  );
}

type LoadedProps<T> = {
  query: { data: T | undefined; error: unknown; refetch: () => unknown };
  /** Shown in place of an empty list. */
  empty?: ReactNode;
  children: (data: T) => ReactNode;
};

/** A query's loading, failed, empty or loaded state. */
export function Loaded<T>({ query, empty, children }: LoadedProps<T>) {
  if (query.data === undefined) {
    return query.error ? <Failed error={query.error} retry={query.refetch} /> : <Loading />;
  }
  return empty && Array.isArray(query.data) && !query.data.length ? empty : children(query.data);
}
