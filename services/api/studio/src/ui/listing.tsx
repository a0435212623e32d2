import { Button, Group, Text, TextInput } from "@mantine/core";
import { useDebouncedCallback } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useSearchParams } from "react-router";

const PAGE_SIZE = 50;

/** A list's page and filters. They live in the address, so Back and a shared link keep them. */
export function useListing() {
  const [params, setParams] = useSearchParams();
  const page = Math.max(1, Math.floor(Number(params.get("page"))) || 1);
  const set = (name: string, value: string | null) => {
    const next = new URLSearchParams(location.search);
    next.delete("page");
    if (value) next.set(name, value);
    else next.delete(name);
    setParams(next, { replace: name === "q" });
  };
  return {
    page,
    paging: { page, page_size: PAGE_SIZE },
    search: params.get("q") ?? "",
    get: (name: string) => params.get(name),
    set,
    isNarrowed: params.size > 0,
  };
}

type Listing = ReturnType<typeof useListing>;

/** Query options that keep the old rows on show until the new ones come. */
export const steady = { placeholderData: keepPreviousData };

export function SearchBox({ listing, label }: { listing: Listing; label: string }) {
  const search = useDebouncedCallback((text: string) => listing.set("q", text), 200);
  return (
    <TextInput
      type="search"
      aria-label={label}
      placeholder={label}
      leftSection={<Search size={14} />}
      defaultValue={listing.search}
      onChange={(event) => search(event.currentTarget.value)}
      w={300}
    />
  );
}

export function Pager({ listing, shown = 0 }: { listing: Listing; shown?: number }) {
  const { page } = listing;
  if (page === 1 && shown < PAGE_SIZE) return null;
  const turn = (by: number) => () => listing.set("page", String(page + by));
  return (
    <Group justify="flex-end" gap="xs">
      <Text size="sm" c="dimmed">
        Page {page}
      </Text>
      <Button variant="default" disabled={page === 1} onClick={turn(-1)}>
        Previous
      </Button>
      <Button variant="default" disabled={shown < PAGE_SIZE} onClick={turn(1)}>
        Next
      </Button>
    </Group>
  );
}
