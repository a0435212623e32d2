import {
  Menu,
  Text,
  Tooltip,
  UnstyledButton,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import { modals } from "@mantine/modals";
import { BookOpen, CircleUser, KeyRound, LogOut, Moon, Sun } from "lucide-react";
import { Navigate, NavLink, Outlet, useLocation, useMatches } from "react-router";
import { hasRole, type Me, signOut, useMe } from "@/auth/me";
import { PasswordForm } from "@/auth/PasswordForm";
import { type PageEntry, pages } from "@/pages";
import { Page } from "@/ui/Page";
import { Empty, Loaded } from "@/ui/states";
import { toastError } from "@/ui/toast";
import logo from "./logo.svg";

export function Shell() {
  const { pathname, search } = useLocation();
  const stranger = <Navigate to="/sign-in" state={{ from: pathname + search }} replace />;
  return <Loaded query={useMe()}>{(me) => (me ? <Frame me={me} /> : stranger)}</Loaded>;
}

function Frame({ me }: { me: Me }) {
  const page = useMatches().at(-1)?.handle as PageEntry | undefined;
  const narrow = useMediaQuery("(max-width: 800px)") || !!page?.wide;
  const mayOpen = (entry?: PageEntry) => hasRole(me, entry?.role ?? "viewer");
  return (
    <div className="shell">
      <nav className="sidebar" data-narrow={narrow} aria-label="Main">
        <Text
          fw={650}
          size="lg"
          px={4}
          h={40}
          display="flex"
          style={{ alignItems: "center", gap: 8 }}
        >
          <img src={logo} alt="" width={24} height={24} />
          {!narrow && "Gofer"}
        </Text>
        {pages.filter(mayOpen).map(({ path, nav }) => {
          if (!nav) return null;
          const [label, Icon] = nav;
          return (
            <Tooltip key={path} label={label} position="right" disabled={!narrow}>
              <NavLink to={path} className="sidebar-item">
                <Icon size={16} />
                {label}
              </NavLink>
            </Tooltip>
          );
        })}
        <Account me={me} />
      </nav>
      <main>
        {mayOpen(page) ? (
          <Outlet />
        ) : (
          <Page title="Not for your role">
            <Empty title={`This page is for an ${page?.role}`}>
              An admin can change your role.
            </Empty>
          </Page>
        )}
      </main>
    </div>
  );
}

function Account({ me }: { me: Me }) {
  const { toggleColorScheme } = useMantineColorScheme();
  const dark = useComputedColorScheme() === "dark";
  const password = me.member.has_password ? "Change password" : "Choose a password";
  const form = <PasswordForm me={me} onDone={modals.closeAll} />;
  return (
    <Menu position="top-start" width={230} withinPortal={false} floatingStrategy="fixed">
      <Menu.Target>
        <UnstyledButton className="sidebar-item" mt="auto">
          <CircleUser size={16} />
          <Text truncate inherit>
            {me.member.email ?? "Owner"}
          </Text>
        </UnstyledButton>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Label>
          {me.organization} · {me.member.role}
        </Menu.Label>
        <Menu.Item
          leftSection={dark ? <Sun size={14} /> : <Moon size={14} />}
          onClick={toggleColorScheme}
        >
          {dark ? "Light theme" : "Dark theme"}
        </Menu.Item>
        <Menu.Item
          leftSection={<KeyRound size={14} />}
          onClick={() => modals.open({ title: password, children: form })}
        >
          {password}
        </Menu.Item>
        <Menu.Item leftSection={<BookOpen size={14} />} component="a" href="/docs" target="_blank">
          API reference
        </Menu.Item>
        <Menu.Item leftSection={<LogOut size={14} />} onClick={() => signOut().catch(toastError)}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}
