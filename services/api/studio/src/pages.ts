import {
  AppWindow,
  CalendarClock,
  ChartColumn,
  House,
  IdCard,
  KeyRound,
  type LucideIcon,
  Play,
  Repeat,
  ScrollText,
  Settings,
  Webhook,
  Workflow,
} from "lucide-react";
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
export const pages: PageEntry[] = [
  { path: "/", load: () => import("./home/HomePage"), nav: ["Home", House] },
  { path: "/agents", load: () => import("./agents/AgentsPage"), nav: ["Agents", Workflow] },
  { path: "/agents/:id", load: () => import("./editor/EditorPage"), wide: true },
  { path: "/runs", load: () => import("./runs/RunsPage"), nav: ["Runs", Play] },
  { path: "/runs/:runId", load: () => import("./runs/RunPage") },
  {
    path: "/schedules",
    load: () => import("./schedules/SchedulesPage"),
    nav: ["Schedules", CalendarClock],
  },
  { path: "/routines", load: () => import("./routines/RoutinesPage"), nav: ["Routines", Repeat] },
  { path: "/routines/:routineId", load: () => import("./routines/RoutinePage") },
  {
    path: "/credentials",
    load: () => import("./credentials/CredentialsPage"),
    nav: ["Credentials", KeyRound],
  },
  {
    path: "/sessions",
    load: () => import("./browsers/SessionsPage"),
    nav: ["Sessions", AppWindow],
  },
  { path: "/profiles", load: () => import("./browsers/ProfilesPage"), nav: ["Profiles", IdCard] },
  { path: "/usage", load: () => import("./usage/UsagePage"), nav: ["Usage", ChartColumn] },
  { path: "/webhooks", load: () => import("./logs/WebhooksPage"), nav: ["Webhooks", Webhook] },
  {
    path: "/audit",
    load: () => import("./logs/AuditPage"),
    nav: ["Audit log", ScrollText],
    role: "admin",
  },
  {
    path: "/settings",
    load: () => import("./settings/SettingsPage"),
    nav: ["Settings", Settings],
    role: "admin",
  },
];
