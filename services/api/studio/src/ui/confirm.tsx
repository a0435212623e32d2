import { Text } from "@mantine/core";
import { modals } from "@mantine/modals";

/** Asks before something that can't be undone. */
export function confirm(title: string, text: string, verb: string, onConfirm: () => void): void {
  modals.openConfirmModal({
    title,
    children: <Text size="sm">{text}</Text>,
    labels: { confirm: verb, cancel: "Cancel" },
    confirmProps: { color: "red.9" },
    onConfirm,
  });
}
