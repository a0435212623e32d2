import { ActionIcon, type ActionIconProps, Tooltip } from "@mantine/core";
import type { LucideIcon } from "lucide-react";
import type { ComponentProps } from "react";

type Props = { label: string; icon: LucideIcon } & ActionIconProps &
  Omit<ComponentProps<"button">, keyof ActionIconProps>;

export function IconButton({ label, icon: Icon, ...rest }: Props) {
  return (
    <Tooltip label={label}>
      <ActionIcon variant="subtle" color="gray" aria-label={label} {...rest}>
        <Icon size={16} />
      </ActionIcon>
    </Tooltip>
  );
}
