/** What the editor keeps in the browser. A tab's own copy wins, so two tabs keep two drafts. */

import { parseJson } from "@/api/json";
import { toastError } from "@/ui/toast";

export function recall<T>(key: string): T | undefined {
  const text = sessionStorage.getItem(key) ?? localStorage.getItem(key);
  return text ? parseJson(text) : undefined;
}

export function keep(key: string, value: unknown): void {
  const own = sessionStorage.getItem(key);
  if (value === undefined) {
    if (own === null || own === localStorage.getItem(key)) localStorage.removeItem(key);
    sessionStorage.removeItem(key);
    return;
  }
  try {
    const text = JSON.stringify(value);
    sessionStorage.setItem(key, text);
    localStorage.setItem(key, text);
  } catch {
    toastError("This browser has no room to keep your changes. Save them before you leave.");
  }
}
