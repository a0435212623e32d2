/** What the schema doesn't say: a field's name for people, and how prominent it is. */

const NAMES: Record<string, string> = {
  navigation_goal: "Goal",
  data_extraction_goal: "What to extract",
  json_schema: "Data schema",
  parameter_keys: "Credentials and inputs",
  loop_variable_reference: "Loop over",
  complete_criterion: "Complete if",
  terminate_criterion: "Give up if",
  workflow_permanent_id: "Agent",
  workflow_parameter_type: "Type",
  workflow_system_prompt: "System prompt",
  ignore_workflow_system_prompt: "Ignore the system prompt",
  finally_block_label: "Finally block",
  credential_id: "Credential",
  max_steps_per_run: "Most steps",
  wait_sec: "Seconds",
  next_loop_on_failure: "Skip to the next item on failure",
  error_code_mapping: "Error codes",
};

/** For fields that the schema doesn't describe. */
export const ABOUT: Record<string, string> = {
  default_value: "Without one, each run must be given a value.",
  webhook_callback_url: "Is sent each run's result, signed.",
  run_sequentially: "A run waits until the one before it has ended.",
  sequential_key: "A template. Only runs with the same key wait for each other.",
  persist_browser_session: "Each run starts signed in as the last good one ended.",
  reuse_browser_session: "Runs take turns in one browser that stays open.",
  browser_profile_key: "A template. Each key has its own browser state.",
  ai_fallback: "When a replay can't go on, the model takes over.",
  finally_block_label: "Runs last, however the run ends.",
  workflow_system_prompt: "Added to each model call.",
};

export function titleOf(name: string): string {
  const words = name
    .replaceAll("_", " ")
    .replace(/\b(url|id|ai|aws|s3|sftp|smtp|imap|totp|cdp|http|llm|usd|cc|bcc)\b/g, (short) =>
      short.toUpperCase(),
    );
  return NAMES[name] ?? words[0].toUpperCase() + words.slice(1);
}

const ADVANCED = new RegExp(
  `^(${[
    ...[
      ".*_on_failure",
      "model",
      "llm_key",
      "error_code_mapping",
      "ignore_.*",
      "title",
      "engine.*",
    ],
    ...[
      "max_(steps.*|retries|iterations)",
      "totp_.*",
      "disable_cache",
      "complete_(verification|on_download)",
    ],
    ...[
      "include_action.*",
      "download_(suffix|timeout|filename)",
      "selector",
      "ai_fallback",
      "timeout",
    ],
    ...["follow_redirects", "secret_response_paths", "save_response_as_file", ".*smtp_.*", "b?cc"],
    ...["export_.*", "loop_over_parameter_key", "criteria_type", "account", "document_key"],
    ...["credential_ids", "selection_strategy", "fallback_.*", "bitwarden_.*_aws_secret_key"],
  ].join("|")})$`,
);

export const isAdvanced = (name: string) => ADVANCED.test(name);

export const isLong = (name: string) =>
  /(goal|prompt|instructions|body|criterion|private_key)$/.test(name);

const STORAGE: Record<string, RegExp> = {
  s3: /^(s3_|aws_|region_name|endpoint_url)/,
  azure: /^azure_/,
  sftp: /^sftp_/,
  google_drive: /^google_/,
};

/** Whether the field is about a storage other than the chosen one. */
export function isForOtherStorage(name: string, chosen: string): boolean {
  if (chosen === "website" && ["path", "prompt", "overwrite"].includes(name)) return true;
  return Object.entries(STORAGE).some(([storage, own]) => storage !== chosen && own.test(name));
}
