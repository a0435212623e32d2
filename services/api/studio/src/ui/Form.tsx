import { Alert, Button, Group, Stack } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { refresh } from "@/api/client";
import { messageOf, toastError } from "./toast";

export type Fields = Record<string, string>;

type Props = { verb: string; save: (fields: Fields) => Promise<unknown>; children: ReactNode };

/** Its inputs need only a `name`. A refusal shows in place, and what was typed stays. */
export function Form({ verb, save, children }: Props) {
  const saving = useMutation({
    mutationFn: save,
    meta: { quiet: true },
    gcTime: 0, // its fields may be secrets
    onSuccess: () => void refresh("/v1"),
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        saving.mutate(Object.fromEntries(new FormData(event.currentTarget)) as Fields);
      }}
    >
      <Stack gap="sm">
        {children}
        {saving.error && (
          <Alert color="red" className="prose">
            {messageOf(saving.error)}
          </Alert>
        )}
        <Group justify="flex-end">
          <Button type="submit" size="sm" loading={saving.isPending}>
            {verb}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

/** A form in a dialog, which closes once it is saved. */
export function openForm(title: string, verb: string, fields: ReactNode, save: Props["save"]) {
  const children = (
    <Form verb={verb} save={(given) => save(given).then(() => modals.close(id))}>
      {fields}
    </Form>
  );
  const id = modals.open({ title, children });
}

/** Makes one change, and reads again what it may have changed. */
export async function change(call: Promise<unknown>): Promise<void> {
  await call.catch(toastError);
  await refresh("/v1");
}
