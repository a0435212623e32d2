import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Role } from "@/auth/me";

export type PageEntry = {
  path: string;
  /** A module whose default export is the page. */
  load: () => Promise<{ default: ComponentType }>;
  /** Its label and icon in the navigation. */
  nav?: [string, LucideIcon];
  /** The least role that may open it. */
  role?: Role;
  /** It needs the whole window, so the navigation shrinks to icons. */
  wide?: boolean;
};

/** One entry registers a page. The navigation has this order. */
export const pages: PageEntry[] = [];
