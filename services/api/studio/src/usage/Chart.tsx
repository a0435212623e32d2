import { Group, Paper, Text } from "@mantine/core";

/** A day's bar. `part`, if given, is drawn in color and the rest in gray. */
export type Bar = { day: string; value: number; part?: number; words: string };

type Props = { title: string; figure: string; note: string; color: string; bars: Bar[] };

export function Chart({ title, figure, note, color, bars }: Props) {
  const highest = Math.max(...bars.map((bar) => bar.value)) || 1;
  const fill = `var(--mantine-color-${color}-6)`;
  const column = (x: number, value: number) => {
    const height = (100 * value) / highest;
    return { x: x + 0.12, width: 0.76, y: 100 - height, height };
  };
  const summary = bars.filter((bar) => bar.value).map((bar) => `${bar.day}: ${bar.words}`);
  return (
    <Paper withBorder p="md" component="section" aria-label={title}>
      <Text size="sm" c="dimmed">
        {title}
      </Text>
      <Group gap="xs" align="baseline" mb="sm">
        <Text fz={24} fw={600}>
          {figure}
        </Text>
        <Text size="sm" c="dimmed">
          {note}
        </Text>
      </Group>
      <svg
        role="img"
        aria-label={summary.join("; ") || "Nothing"}
        viewBox={`0 0 ${bars.length} 100`}
        preserveAspectRatio="none"
        width="100%"
        height={130}
        style={{ display: "block", borderBottom: "1px solid var(--line)" }}
      >
        {bars.map(({ day, value, part = value, words }, x) => (
          <g key={day}>
            <title>{`${day}: ${words}`}</title>
            <rect {...column(x, highest)} fill="transparent" />
            <rect {...column(x, value)} fill="var(--mantine-color-gray-5)" />
            <rect {...column(x, part)} fill={fill} />
          </g>
        ))}
      </svg>
      <Group justify="space-between" fz="xs" c="dimmed" mt={4}>
        <span>{bars[0].day}</span>
        <span>{bars.at(-1)?.day}</span>
      </Group>
    </Paper>
  );
}
