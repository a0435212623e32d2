import { Checkbox, Group, PasswordInput, SegmentedControl, Text, TextInput } from "@mantine/core";
import { modals } from "@mantine/modals";
import { useState } from "react";
import { http, type Schemas } from "@/api/client";
import { type Fields, Form } from "@/ui/Form";

type Request = Schemas["CredentialRequest"];
type StoredLogin = Schemas["LoginView"] | undefined;
type Kind = Request["credential_type"];

export const KINDS: Record<string, string> = {
  password: "Login",
  secret: "Secret",
  credit_card: "Card",
};

const hidden = { autoComplete: "new-password", required: true };

export function CredentialForm({ stored }: { stored?: Schemas["CredentialView"] }) {
  const [kind, setKind] = useState((stored?.credential_type ?? "password") as Kind);

  async function save({ name, origins, kind: _, ...fields }: Fields) {
    const request = {
      name,
      credential_type: kind,
      credential: kind === "password" ? loginOf(fields, stored?.credential as StoredLogin) : fields,
      origins: origins.split(/[\s,]+/).filter(Boolean),
    } as Request;
    await (stored
      ? http.POST("/v1/credentials/{credential_id}/update", {
          params: { path: stored },
          body: request,
        })
      : http.POST("/v1/credentials", { body: request }));
    modals.closeAll();
  }

  return (
    <Form verb="Save" save={save}>
      {stored ? (
        <Text size="sm" c="dimmed">
          Enter the secret again, as it can't be read. A seed that you leave out is kept.
        </Text>
      ) : (
        <SegmentedControl
          name="kind"
          aria-label="Kind"
          data={Object.entries(KINDS).map(([value, label]) => ({ value, label }))}
          value={kind}
          onChange={(value) => setKind(value as Kind)}
        />
      )}
      <TextInput label="Name" name="name" defaultValue={stored?.name} required data-autofocus />
      {kind === "password" && <Login stored={stored?.credential as StoredLogin} />}
      {kind === "secret" && <Secret stored={stored?.credential as Schemas["SecretView"]} />}
      {kind === "credit_card" && <Card />}
      <TextInput
        label="Sites"
        description="It is typed only on these origins. Empty: on the site where a run starts."
        name="origins"
        placeholder="https://billing.example.com"
        defaultValue={stored?.origins.join(", ")}
      />
    </Form>
  );
}

/** The factors that the form doesn't show are named, as they may be the only way to sign in. */
function loginOf({ username, password = "", ...factors }: Fields, stored: StoredLogin) {
  if (factors.remove) return { username, password, totp_type: "none" };
  const isUnseen = !factors.totp && ["authenticator", "passkey"].includes(stored?.totp_type ?? "");
  const totp_type = isUnseen ? stored?.totp_type : undefined;
  return { username, password, ...factors, totp_type, totp_inbox: stored?.totp_inbox };
}

function Login({ stored }: { stored: StoredLogin }) {
  const [passwordless, setPasswordless] = useState(!!stored?.passwordless);
  const [removing, setRemoving] = useState(false);
  return (
    <>
      <TextInput label="Username" name="username" defaultValue={stored?.username} required />
      {!passwordless && <PasswordInput label="Password" name="password" {...hidden} />}
      <Checkbox
        label="It signs in by a code, link or passkey alone"
        checked={passwordless}
        onChange={(event) => setPasswordless(event.currentTarget.checked)}
      />
      <PasswordInput
        label="Authenticator seed"
        description="The setup key or otpauth:// link, if the site asks for a code."
        name="totp"
        disabled={removing}
        autoComplete="new-password"
      />
      <TextInput
        label="Where codes are sent"
        description="The email address or phone number that you forward codes for."
        name="totp_identifier"
        disabled={removing}
        defaultValue={stored?.totp_identifier ?? ""}
      />
      {stored && stored.totp_type !== "none" && (
        <Checkbox
          label="Remove its second factors"
          name="remove"
          checked={removing}
          onChange={(event) => setRemoving(event.currentTarget.checked)}
        />
      )}
    </>
  );
}

function Secret({ stored }: { stored?: Schemas["SecretView"] }) {
  return (
    <>
      <PasswordInput label="Value" name="secret_value" {...hidden} />
      <TextInput label="Label" name="secret_label" defaultValue={stored?.secret_label ?? ""} />
    </>
  );
}

function Card() {
  return (
    <>
      <PasswordInput label="Card number" name="card_number" {...hidden} />
      <Group grow>
        <TextInput label="Month" name="card_exp_month" placeholder="MM" required />
        <TextInput label="Year" name="card_exp_year" placeholder="YYYY" required />
        <PasswordInput label="CVV" name="card_cvv" {...hidden} />
      </Group>
      <Group grow>
        <TextInput label="Holder" name="card_holder_name" required />
        <TextInput label="Brand" name="card_brand" placeholder="visa" required />
      </Group>
    </>
  );
}
