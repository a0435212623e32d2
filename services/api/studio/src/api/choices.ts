import { useQuery } from "@tanstack/react-query";
import { body, http } from "./client";

const PAGE_SIZE = 100;

type Query = { page: number; page_size: number };

/** Every page of a list. */
function useAll<T>(path: string, get: (params: { query: Query }) => Promise<{ data?: T[] }>): T[] {
  async function all() {
    const rows: T[] = [];
    for (let page = 1; rows.length === (page - 1) * PAGE_SIZE; page++) {
      rows.push(...(await body(get({ query: { page, page_size: PAGE_SIZE } }))));
    }
    return rows;
  }
  return useQuery({ queryKey: ["get", path, "all"], queryFn: all }).data ?? [];
}

export function useCredentialChoices() {
  const rows = useAll("/v1/credentials", (params) => http.GET("/v1/credentials", { params }));
  return rows.map(({ credential_id, name }) => ({ value: credential_id, label: name }));
}

export function useAgentChoices() {
  const rows = useAll("/v1/agents", (params) => http.GET("/v1/agents", { params }));
  return rows.map(({ agent_id, title }) => ({ value: agent_id, label: title }));
}

export function useProfileChoices() {
  const path = "/v1/browser_profiles";
  const rows = useAll(path, (params) => http.GET(path, { params }));
  return rows.map(({ browser_profile_id, name }) => ({ value: browser_profile_id, label: name }));
}

export function useFolders() {
  return useAll("/v1/folders", (params) => http.GET("/v1/folders", { params }));
}
