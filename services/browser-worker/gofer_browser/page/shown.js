// All the text that a picture of this frame could show. The worker looks for secrets in it: they
// are never sent into a page, which could then guess at them.

const LINGERS_MS = 3000;
const MAX_REMOVED = 2000;
let removed = []; // [time, node or text]: a picture may be older than the page
let overflowedAt = -Infinity;

function noteRemoved(records) {
  const now = performance.now();
  if (removed.length && removed[0][0] < now - LINGERS_MS) removed = removed.filter(([at]) => at >= now - LINGERS_MS);
  for (const { type, removedNodes, oldValue } of records) {
    for (const gone of type === "characterData" ? [oldValue] : removedNodes) {
      if (removed.length < MAX_REMOVED) removed.push([now, gone]);
      else overflowedAt = now;
    }
  }
}

function gatherText(node, texts, fields) {
  if (typeof node === "string" || node.nodeType === Node.TEXT_NODE) return texts.push(node.data ?? node);
  if (node.localName === "script" || node.localName === "style") return;
  if (node.localName === "input" || node.localName === "textarea") fields.push(node);
  for (let kid = node.firstChild; kid; kid = kid.nextSibling) gatherText(kid, texts, fields);
  const shadow = node.nodeType === Node.ELEMENT_NODE && shadowOf(node);
  if (shadow) gatherText(shadow, texts, fields);
}

let shownFields = [];

// The texts are left out if the page is still at the version `known`.
function shownText(known) {
  const now = performance.now();
  const lingering = removed.filter(([at]) => at >= now - LINGERS_MS);
  const version = `${documentId} ${mutations} ${lingering.length}`;
  const [texts, gone] = [[], []];
  if (version !== known) {
    gatherText(document, texts, (shownFields = []));
    for (const [, node] of lingering) gatherText(node, gone, shownFields);
  }
  const legible = (el) => el.type !== "hidden" && el.type !== "password" && !el.style.getPropertyValue("-webkit-text-security");
  const painted = performance.getEntriesByType("paint")[0]?.startTime;
  return {
    version,
    text: texts.join("").toWellFormed(),
    gone: gone.join("").toWellFormed(),
    values: shownFields.filter(legible).flatMap((el) => [el.value, el.placeholder]).filter(Boolean),
    // An earlier picture may be of another document, or of text that was not kept.
    accountedFrom: (performance.timeOrigin + Math.max(painted ?? now, overflowedAt + 500)) / 1000,
  };
}
