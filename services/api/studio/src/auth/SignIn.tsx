import {
  Alert,
  Center,
  Code,
  Paper,
  PasswordInput,
  Stack,
  Text,
  TextInput,
  Title,
} from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { type ReactNode, useEffect } from "react";
import { Navigate, useLocation, useNavigate } from "react-router";
import { api, body, http } from "@/api/client";
import logo from "@/shell/logo.svg";
import { type Fields, Form } from "@/ui/Form";
import { Loading } from "@/ui/states";
import { messageOf } from "@/ui/toast";
import { become, useMe } from "./me";
import { PasswordForm } from "./PasswordForm";

function Card({ title, children }: { title: string; children: ReactNode }) {
  useDocumentTitle(title);
  return (
    <Center component="main" mih="100dvh" bg="var(--surface)">
      <Paper withBorder shadow="xs" p="xl" w={380}>
        <Stack>
          <img src={logo} alt="" width={36} height={36} />
          <Title order={1} size="h3">
            {title}
          </Title>
          {children}
        </Stack>
      </Paper>
    </Center>
  );
}

async function signIn(fields: Fields) {
  const given = fields as { email: string; password: string };
  become(await body(http.POST("/auth/sign-in", { body: given })));
}

export function SignIn() {
  const { data: me, isPending } = useMe();
  const { hash, state } = useLocation();
  const navigate = useNavigate();
  const byLink = api.useMutation("post", "/auth/link", {
    meta: { quiet: true },
    onSuccess: become,
  });
  const redeem = byLink.mutate;
  useEffect(() => {
    if (!hash || isPending) return;
    redeem({ body: { token: hash.slice(1) } });
    void navigate("/sign-in", { replace: true });
  }, [hash, isPending, redeem, navigate]);

  if (hash || isPending || byLink.isPending) return <Loading />;
  // The owner can always get a new link, so they go straight in.
  if (me && !me.member.has_password && !me.member.is_owner) {
    return (
      <Card title="Choose a password">
        <Text size="sm" c="dimmed">
          Your link works only once. From now on, you sign in to {me.organization} with a password.
        </Text>
        <PasswordForm me={me} onDone={() => navigate("/")} />
      </Card>
    );
  }
  if (me) return <Navigate to={state?.from ?? "/"} replace />;
  return (
    <Card title="Sign in to Gofer">
      {byLink.error && <Alert color="red">{messageOf(byLink.error)}</Alert>}
      <Form verb="Sign in" save={(fields) => signIn(fields).finally(byLink.reset)}>
        <TextInput
          label="Email"
          name="email"
          type="email"
          autoComplete="username"
          required
          withAsterisk={false}
          autoFocus
        />
        <PasswordInput
          label="Password"
          name="password"
          autoComplete="current-password"
          required
          withAsterisk={false}
        />
      </Form>
      <Text size="xs" c="dimmed">
        No password? Ask an admin for a link, or run <Code>gofer studio</Code> where Gofer runs.
      </Text>
    </Card>
  );
}
