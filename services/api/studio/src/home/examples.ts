import { parse } from "yaml";

const files = import.meta.glob<string>("../../../../../examples/*.yaml", {
  query: "?raw",
  import: "default",
  eager: true,
});

/** The repository's example agents. */
export const examples = Object.values(files).map((text) => {
  const { title, description } = parse(text) as { title: string; description: string };
  return { title, description, text };
});
