/** How each type of block looks. A type that is missing here still shows, under "Other". */

import {
  BadgeCheck,
  Bot,
  Box,
  Braces,
  Clock,
  CloudUpload,
  Code,
  Download,
  FileOutput,
  FilePen,
  FileText,
  GitBranch,
  Globe,
  Inbox,
  KeyRound,
  Link,
  type LucideIcon,
  Mail,
  MessageSquareText,
  MousePointerClick,
  OctagonX,
  Printer,
  Repeat,
  RotateCw,
  ScanText,
  Scissors,
  Search,
  Sheet,
  UserCheck,
  Workflow,
} from "lucide-react";
import type { Block } from "./agent";
import type { Schema } from "./schema";

type Group = { name: string; color: string; icons: Record<string, LucideIcon> };

export const GROUPS: Group[] = [
  {
    name: "Browser",
    color: "indigo",
    icons: {
      navigation: Bot,
      login: KeyRound,
      extraction: ScanText,
      action: MousePointerClick,
      goto_url: Globe,
      file_download: Download,
      print_page: Printer,
    },
  },
  {
    name: "Flow",
    color: "violet",
    icons: {
      for_loop: Repeat,
      while_loop: RotateCw,
      conditional: GitBranch,
      validation: BadgeCheck,
      code: Code,
      wait: Clock,
      terminate: OctagonX,
      workflow_trigger: Workflow,
    },
  },
  {
    name: "Data and files",
    color: "teal",
    icons: {
      text_prompt: MessageSquareText,
      web_search: Search,
      file_url_parser: FileText,
      data_export: FileOutput,
      file_upload: CloudUpload,
      pdf_fill: FilePen,
      split_pdf: Scissors,
      google_sheets_read: Sheet,
      google_sheets_write: Sheet,
    },
  },
  {
    name: "Messages",
    color: "orange",
    icons: {
      http_request: Link,
      send_email: Mail,
      email_inbox: Inbox,
      human_interaction: UserCheck,
    },
  },
  { name: "Other", color: "gray", icons: { task: Bot, task_v2: Bot, pdf_parser: Braces } },
];

export function lookOf(type: string, schema?: Schema) {
  const group = GROUPS.find(({ icons }) => Object.hasOwn(icons, type)) ?? GROUPS[GROUPS.length - 1];
  // A schema's description starts "Name: what it does."
  const [, name = type, about = ""] = schema?.description?.match(/^(.+?): (.+?)(\n\n|$)/s) ?? [];
  const Icon = Object.hasOwn(group.icons, type) ? group.icons[type] : Box;
  return {
    group: group.name,
    color: group.color,
    Icon,
    name,
    about: about.replace(/^./, (first) => first.toUpperCase()),
  };
}

const TELLING = [
  ...["navigation_goal", "data_extraction_goal", "prompt", "query", "subject", "instructions"],
  ...["loop_variable_reference", "loop_over_parameter_key", "complete_criterion", "reason"],
  ...["url", "file_url", "spreadsheet_url", "file_name", "code"],
];

export function summaryOf(block: Block): string {
  if (block.wait_sec !== undefined) return `${block.wait_sec} seconds`;
  const condition = (block.condition as { expression?: unknown } | undefined)?.expression;
  const told = [
    condition,
    block.branch_conditions?.[0]?.criteria?.expression,
    ...TELLING.map((name) => block[name]),
  ];
  const text = told.find((each) => each && typeof each === "string") ?? "";
  return `${block.method ?? ""} ${text}`.trim().slice(0, 200);
}

export function newBlock(type: string, schema?: Schema): Block {
  const label = lookOf(type, schema).name.split(",")[0].toLowerCase().replace(/\W+/g, "_");
  const block: Block = { label, block_type: type };
  if (schema?.properties?.loop_blocks) block.loop_blocks = [];
  if (schema?.properties?.branch_conditions) {
    block.branch_conditions = [{ criteria: { expression: "" } }, { is_default: true }];
  }
  return block;
}
