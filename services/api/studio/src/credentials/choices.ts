import { useQuery } from "@tanstack/react-query";
import { body, http } from "@/api/client";

const PAGE_SIZE = 100;

async function everyCredential() {
  const choices = [];
  for (let page = 1; choices.length === (page - 1) * PAGE_SIZE; page++) {
    const query = { page, page_size: PAGE_SIZE };
    const found = await body(http.GET("/v1/credentials", { params: { query } }));
    choices.push(...found.map((each) => ({ value: each.credential_id, label: each.name })));
  }
  return choices;
}

/** For a select. */
export function useCredentialChoices() {
  const queryKey = ["get", "/v1/credentials", "all"];
  return useQuery({ queryKey, queryFn: everyCredential }).data ?? [];
}
