import { Button, Stack, Table, Text } from "@mantine/core";
import { useState } from "react";
import { Rows } from "@/ui/Rows";

const AT_A_TIME = 100;

type Fields = Record<string, unknown>;

function isRecord(value: unknown): value is Fields {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** JSON as people read it: a list of records is a table. Text stays text. */
export function Value({ value }: { value: unknown }) {
  if (Array.isArray(value) && value.length) return <List items={value} />;
  if (isRecord(value) && Object.keys(value).length) return <Record fields={value} />;
  return (
    <Text size="sm" className="prose" c={value === null ? "dimmed" : undefined} span>
      {typeof value === "string" ? value : JSON.stringify(value)}
    </Text>
  );
}

function Record({ fields }: { fields: Fields }) {
  return (
    <Table fz="sm" borderColor="var(--line)">
      <Table.Tbody>
        {Object.entries(fields).map(([name, value]) => (
          <Table.Tr key={name}>
            <Table.Th scope="row" c="dimmed" fw={500} w={1} style={{ verticalAlign: "top" }}>
              {name}
            </Table.Th>
            <Table.Td>
              <Value value={value} />
            </Table.Td>
          </Table.Tr>
        ))}
      </Table.Tbody>
    </Table>
  );
}

function List({ items }: { items: unknown[] }) {
  const [count, setCount] = useState(AT_A_TIME);
  const shown = items.slice(0, count);
  const rows = shown.every(isRecord) ? shown : shown.map((Item): Fields => ({ Item }));
  const cell = (name: string) => (row: Fields) => <Value value={row[name]} />;
  const names = [...new Set(rows.flatMap(Object.keys))];
  return (
    <Stack gap="xs" align="flex-start">
      <Rows
        rows={rows}
        titled={String}
        id={(_, index) => String(index)}
        columns={Object.fromEntries(names.map((name) => [name, cell(name)]))}
      />
      {items.length > count && (
        <Button variant="default" onClick={() => setCount(count * 4)}>
          Show more of {items.length.toLocaleString()}
        </Button>
      )}
    </Stack>
  );
}
