import { MutationCache, QueryClient } from "@tanstack/react-query";
import createFetchClient from "openapi-fetch";
import createQueryClient from "openapi-react-query";
import { toastError } from "@/ui/toast";
import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

export class ApiError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

async function reasonOf(response: Response): Promise<string> {
  const body = await response.json().catch(() => ({}));
  if (Array.isArray(body.detail)) {
    const faults: { loc: string[]; msg: string }[] = body.detail;
    return faults.map(({ loc, msg }) => `${loc.slice(1).join(".")}: ${msg}`).join("\n");
  }
  return body.detail ?? body.error ?? `Gofer answered with status ${response.status}.`;
}

/** `fetch` for Gofer's routes. Any failure is thrown as an `ApiError` that a person can read. */
export async function send(input: Request | string, init?: RequestInit): Promise<Response> {
  const request = new Request(input, init);
  request.headers.set("x-gofer-csrf", "1");
  const response = await fetch(request).catch((error) => {
    if (request.signal.aborted) throw error;
    throw new ApiError("Gofer can't be reached. Check that it is running.", 0);
  });
  if (response.ok) return response;
  // The sign-in may have ended, or the role changed.
  if (response.status === 403) void queries.invalidateQueries({ queryKey: ["me"] });
  throw new ApiError(await reasonOf(response), response.status);
}

/** Plain calls: `await body(http.GET("/v1/runs"))`. */
export const http = createFetchClient<paths>({ fetch: send });

export async function body<T>(call: Promise<{ data?: T }>): Promise<T> {
  return (await call).data as T;
}

/** Hooks: `api.useQuery("get", "/v1/runs")`, `api.useMutation("post", "/v1/folders")`. */
export const api = createQueryClient(http);

/** A mutation that fails shows a toast, unless it has `meta: { quiet: true }`. */
export const queries = new QueryClient({
  defaultOptions: {
    queries: { retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
  mutationCache: new MutationCache({
    onError: (error, _variables, _context, mutation) => {
      if (!mutation.meta?.quiet) toastError(error);
    },
  }),
});

/** Fetch again whatever was read from a path that starts so. */
export function refresh(prefix: string): Promise<void> {
  return queries.invalidateQueries({
    predicate: ({ queryKey }) => String(queryKey[1]).startsWith(prefix),
  });
}

/** Stores a file, and gives the address that a run's input takes. */
export async function upload(file: File): Promise<string> {
  const form = new FormData();
  form.set("file", file);
  return (await (await send("/v1/upload_file", { method: "POST", body: form })).json()).s3_uri;
}
