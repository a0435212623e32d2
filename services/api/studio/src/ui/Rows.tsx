import { Anchor, Group, Menu, Table, VisuallyHidden } from "@mantine/core";
import { Ellipsis } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { inWords } from "./format";
import { IconButton } from "./IconButton";

/** What can be done to a row, by label. One that doesn't apply is `false`. */
type RowActions = Record<string, false | (() => unknown)>;

type Props<T> = {
  rows: T[];
  id: (row: T, index: number) => string;
  /** By heading. */
  columns: Record<string, (row: T) => ReactNode>;
  actions?: (row: T) => RowActions;
  titled?: (heading: string) => string;
};

export function Rows<T>({ rows, id, columns, actions, titled = inWords }: Props<T>) {
  return (
    <Table highlightOnHover verticalSpacing={8} fz="sm" borderColor="var(--line)">
      <Table.Thead>
        <Table.Tr>
          {Object.keys(columns).map((heading) => (
            <Table.Th key={heading} c="dimmed" fw={500}>
              {titled(heading)}
            </Table.Th>
          ))}
          {actions && (
            <Table.Th w={40}>
              <VisuallyHidden>Actions</VisuallyHidden>
            </Table.Th>
          )}
        </Table.Tr>
      </Table.Thead>
      <Table.Tbody>
        {rows.map((row, index) => (
          <Table.Tr key={id(row, index)}>
            {Object.entries(columns).map(([heading, cell]) => (
              <Table.Td key={heading} maw={460} style={{ overflowWrap: "break-word" }}>
                {cell(row)}
              </Table.Td>
            ))}
            {actions && (
              <Table.Td py={0}>
                <ActionMenu actions={actions(row)} />
              </Table.Td>
            )}
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

export function ActionMenu({
  actions,
  label = "Actions",
}: {
  actions: RowActions;
  label?: string;
}) {
  const open = Object.entries(actions).filter(([, act]) => act) as [string, () => unknown][];
  if (!open.length) return null;
  return (
    <Menu position="bottom-end">
      <Menu.Target>
        <IconButton label={label} icon={Ellipsis} />
      </Menu.Target>
      <Menu.Dropdown>
        {open.map(([name, act]) => (
          <Menu.Item key={name} onClick={act}>
            {name}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

export function RowLink({ to, children }: { to: string; children: ReactNode }) {
  return (
    <Anchor component={Link} to={to} inherit fw={500} c="var(--mantine-color-text)" lineClamp={2}>
      {children}
    </Anchor>
  );
}

export function Inline({ children }: { children: ReactNode }) {
  return <Group gap={6}>{children}</Group>;
}
