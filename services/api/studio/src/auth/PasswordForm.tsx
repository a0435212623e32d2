import { PasswordInput, TextInput } from "@mantine/core";
import { body, http, queries } from "@/api/client";
import { type Fields, Form } from "@/ui/Form";
import { toast } from "@/ui/toast";
import type { Me } from "./me";

export function PasswordForm({ me, onDone }: { me: Me; onDone: () => void }) {
  async function save(fields: Fields) {
    const given = fields as { email: string; password: string };
    queries.setQueryData(["me"], await body(http.POST("/auth/password", { body: given })));
    toast("Your password is set.");
    onDone();
  }
  return (
    <Form verb="Set password" save={save}>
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
    </Form>
  );
}
