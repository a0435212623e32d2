import { notifications } from "@mantine/notifications";

const closeButtonProps = { "aria-label": "Dismiss" };

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function toast(message: string): void {
  notifications.show({ message, color: "teal", closeButtonProps });
}

export function toastError(error: unknown): void {
  const message = messageOf(error);
  notifications.show({ id: message, message, color: "red", autoClose: 10_000, closeButtonProps });
}
