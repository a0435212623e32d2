import { useQuery } from "@tanstack/react-query";
import { ApiError, body, http, queries, type Schemas } from "@/api/client";

export type Me = Schemas["Me"];
export type Role = Me["member"]["role"];

const RANKS: Role[] = ["viewer", "editor", "admin"];

async function whoAmI(): Promise<Me | null> {
  try {
    return await body(http.GET("/auth/me"));
  } catch (error) {
    if (error instanceof ApiError && error.status === 401) return null;
    throw error;
  }
}

/** Its data is null for a stranger. */
export function useMe() {
  return useQuery({ queryKey: ["me"], queryFn: whoAmI, staleTime: 60_000 });
}

export function hasRole(me: Me | null | undefined, role: Role): boolean {
  return !!me && RANKS.indexOf(me.member.role) >= RANKS.indexOf(role);
}

/** Whether the member has at least this role. Hide the controls that they can't use. */
export function useCan(role: Role = "editor"): boolean {
  return hasRole(useMe().data, role);
}

/** Nothing that was read for one member is shown to the next. */
export function become(me: Me): void {
  queries.removeQueries({ predicate: ({ queryKey }) => queryKey[0] !== "me" });
  queries.setQueryData(["me"], me);
}

export async function signOut(): Promise<void> {
  await http.POST("/auth/sign-out");
  // A draft may hold a password that was never saved, and so never sealed.
  for (const storage of [localStorage, sessionStorage]) {
    for (const key of Object.keys(storage)) if (key.startsWith("gofer.")) storage.removeItem(key);
  }
  location.assign("/sign-in");
}
