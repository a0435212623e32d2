/** A schema's description: its `code` is marked, and its links to the manual are plain words. */
export function Prose({ text }: { text: string }) {
  const parts = text.replace(/\[(.+?)\]\(.+?\)/g, "$1").split("`");
  // biome-ignore lint/suspicious/noArrayIndexKey: the parts of one text never move
  return parts.map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part));
}
