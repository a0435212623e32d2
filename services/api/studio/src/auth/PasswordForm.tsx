import { Alert, Button, PasswordInput, Stack, TextInput } from "@mantine/core";
import { api, queries } from "@/api/client";
import { messageOf, toast } from "@/ui/toast";
import type { Me } from "./me";

export function PasswordForm({ me, onDone }: { me: Me; onDone: () => void }) {
  const save = api.useMutation("post", "/auth/password", {
    meta: { quiet: true },
    onSuccess: (changed) => {
      queries.setQueryData(["me"], changed);
      toast("Your password is set.");
      onDone();
    },
  });
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const fields = Object.fromEntries(new FormData(event.currentTarget));
        save.mutate({ body: fields as { email: string; password: string } });
      }}
    >
      <Stack gap="sm">
        <TextInput
          label="Email"
          name="email"
          type="email"
          autoComplete="username"
          defaultValue={me.member.email ?? ""}
          required
          withAsterisk={false}
        />
        {me.member.has_password && (
          <PasswordInput
            label="Current password"
            name="current_password"
            autoComplete="current-password"
            required
            withAsterisk={false}
          />
        )}
        <PasswordInput
          label="New password"
          description="At least 10 characters."
          name="password"
          autoComplete="new-password"
          minLength={10}
          required
          withAsterisk={false}
        />
        {save.error && <Alert color="red">{messageOf(save.error)}</Alert>}
        <Button type="submit" size="sm" loading={save.isPending}>
          Set password
        </Button>
      </Stack>
    </form>
  );
}
