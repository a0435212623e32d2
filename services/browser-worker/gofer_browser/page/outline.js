// The tree as lines of text, folded to a budget.

const FOLD_ABOVE = 14;
const KEEP_FIRST = 8;
const KEEP_LAST = 2;
const KEEP_MENTIONED = 10;
const MAX_LINE = 2000;

const refs = new WeakMap();
const shownAs = new Map(); // ref -> {el, identity} when it was last shown
let lastRef = 0;

// A line is a list of strings and controls. `lists` are the runs of lines that repeat a pattern.
function toLines(page) {
  const lines = [];
  const lists = [];
  let line = [];

  function endLine() {
    const isBlank = (part) => typeof part === "string" && !part.trim();
    if (line[0]?.note === "#" && line.slice(1).every(isBlank)) return; // the heading's text is yet to come
    if (!line.every(isBlank)) lines.push(line);
    line = [];
  }

  function emit(node, inRow, mute) {
    const { el } = node;
    const flatRow = !inRow && isRow(node) && (textOf(node).length < 1000 || tidy(textOf(node)).length < 1000) && !descendants(node, isRow).length;
    const breaks = () => (inRow ? line.push(" ") : endLine());
    const ownLine = node.block || node.note || (node.role && isField(node));
    if (ownLine) breaks();
    if (node.note) line.push({ note: node.note });
    if (!inRow && /^h[1-6]$/.test(el.localName) && textOf(node).trim()) line.push({ note: "#" });
    if (!inRow && el.matches("dialog,[role=dialog],[role=alertdialog]")) lines.push([{ note: "(dialog)", urgent: true }]);
    if (node.role) line.push(node);
    if (flatRow) {
      cellsOf(node).forEach((cell, index) => (index && line.push({ note: "|" }), emit(cell, true, mute)));
    } else if (!node.role || node.holdsControls) {
      // A label's text is already its field's name.
      emitKids(node, inRow, mute || (el.localName === "label" && page.nodes.get(el.control)?.role && !declaredName(el.control)));
    }
    if (ownLine) breaks();
  }

  function emitKids(node, inRow, mute) {
    const kinds = !inRow && node.kids.length > FOLD_ABOVE ? new Map() : null;
    for (const kid of node.kids) {
      if (typeof kid !== "string") {
        if (kinds && kid.block) endLine();
        const start = lines.length;
        emit(kid, inRow, mute);
        if (!kinds || !kid.block || lines.length === start || kid.el.localName === "p") continue;
        const kind = isRow(kid) || kid.el.localName === "li" ? "item" : kid.el.localName + (kid.el.classList[0] ?? "");
        kinds.set(kind, kinds.get(kind) ?? []).get(kind).push([start, lines.length]);
      } else if (mute) continue;
      else if (!inRow && kid.includes("\n") && keepsLines(node)) kid.split("\n").forEach((text, index) => (index && endLine(), line.push(text)));
      else line.push(kid);
    }
    for (const items of kinds?.values() ?? []) if (items.length > FOLD_ABOVE) lists.push(items);
  }

  if (page.root.el) emit(page.root, false, false);
  endLine();
  return { lines, lists };
}

// What a line says, without markup or what is typed into fields: the text that evidence must be in.
const wording = (line) =>
  tidy(line.map((part) => (typeof part === "string" ? part : ` ${part.role && !part.holdsControls ? part.content || part.name : ""} `)).join(""));

const visibleText = (page) => toLines(page).lines.map(wording).join("\n");

function identityOf(control) {
  let row = control;
  while (row && !isRow(row)) row = row.parent;
  // A recycled row keeps its buttons and changes its cells.
  return `${control.role} ${control.name} ${(row && cellsOf(row).map(cellText).find(Boolean)) ?? ""}`;
}

function refFor(control) {
  if (!refs.has(control.el)) refs.set(control.el, ++lastRef);
  const ref = refs.get(control.el);
  shownAs.set(ref, { el: new WeakRef(control.el), identity: identityOf(control) });
  return ref;
}

function formatLine(line, prefix, elements, inFull) {
  const parts = line.map((part) => {
    if (typeof part === "string") return part;
    if (!part.role) return ` ${part.note} `;
    const ref = prefix + (elements ? refFor(part) : "00");
    const label = part.holdsControls && !isField(part) ? part.role : `${part.role} "${part.name}"`;
    if (elements) elements[ref] = `${part.role} "${part.name}"`;
    const address = inFull && /^https?:|^mailto:/.test(part.el.href) ? `to ${clip(part.el.href, 300)}` : "";
    return ` [${ref}] ${label} ${stateOf(part, inFull)} ${address} `;
  });
  return tidy(parts.join(""));
}

// Words of the goal that single out a few lines, such as an invoice number or a surname.
function mentionedItems(items, texts, goal) {
  const haystacks = items.map(([start, end]) => ` ${words(texts.slice(start, end).join(" "))} `);
  const hits = [...new Set(words(goal).split(" "))]
    .filter((word) => word.length > 2)
    .slice(0, 200)
    .map((word) => haystacks.flatMap((text, index) => (text.includes(` ${word} `) ? [index] : [])))
    .filter((found) => found.length && found.length <= KEEP_MENTIONED / 2)
    .sort((a, b) => a.length - b.length);
  return new Set(hits.flat().slice(0, KEEP_MENTIONED));
}

function foldLists({ lines, lists }, hidden, goal) {
  const texts = lines.map(wording);
  for (const items of lists) {
    const isForm = lines.slice(...items[1]).flat().some((part) => part.role && isField(part) && !TOGGLES.has(part.role));
    if (isForm && items.length < 100) continue;
    const mentioned = mentionedItems(items, texts, goal);
    items.forEach(([start, end], index) => {
      if (index >= KEEP_FIRST && index < items.length - KEEP_LAST && !mentioned.has(index)) hidden.fill(true, start, end);
    });
  }
}

// Popups and dialogs are usually at the end of a page, so the cut falls before its last lines.
function cutMiddle(lines, sizeOf, hidden, budget) {
  const kept = new Set();
  const keep = (from, step, room) => {
    for (let index = from; index >= 0 && index < lines.length && room > 0; index += step) {
      if (hidden[index] || kept.has(index)) continue;
      kept.add(index);
      room -= sizeOf(index);
    }
  };
  keep(0, 1, budget * 0.75);
  keep(lines.findLastIndex((line) => line[0].urgent), 1, budget * 0.2);
  keep(lines.length - 1, -1, budget * 0.2);
  lines.forEach((_, index) => (hidden[index] = !kept.has(index)));
}

// Very long lines are split, so that every part of the page can be reached within a budget.
function splitLong(line) {
  if (line.reduce((sum, part) => sum + (part.length ?? 20 + (part.name?.length ?? 0)), 0) <= 1500) return [line];
  const pieces = [[]];
  let size = 0;
  for (const whole of line) {
    for (const part of typeof whole === "string" ? (whole.match(/.{1,1500}(?:\s|$)|.{1,1500}/gsu) ?? []) : [whole]) {
      const length = typeof part === "string" ? part.length : 20 + (part.name?.length ?? 0);
      if (size + length > MAX_LINE && size) (pieces.push([]), (size = 0));
      pieces.at(-1).push(part);
      size += length;
    }
  }
  return pieces;
}

function outline(page, { prefix, budget, goal, find, part, whole }) {
  const layout = toLines(page);
  const starts = [0];
  const lines = layout.lines.flatMap((line) => {
    const pieces = splitLong(line);
    starts.push(starts.at(-1) + pieces.length);
    return pieces;
  });
  const lists = layout.lists.map((items) => items.map((range) => range.map((index) => starts[index])));
  const sizes = lines.map((line) =>
    line.reduce((sum, p) => sum + (typeof p === "string" ? p.trim().length : p.role ? 16 + p.name.length + (p.role === "select" ? 150 : 0) : 3), 1),
  );
  let total = 0;
  const partOf = sizes.map((size) => 1 + Math.floor((total += size) / budget));
  const hidden = lines.map(() => false);

  if (part) partOf.forEach((number, index) => (hidden[index] = number !== part));
  else if (find) {
    hidden.fill(true);
    let room = budget;
    const items = lists.flat();
    lines.forEach((line, index) => {
      if (room < 0 || !keyOf(formatLine(line, prefix, null, true)).includes(keyOf(find))) return;
      const item = items.find(([start, end]) => start <= index && index < end && end - start < 20);
      const [start, end] = item ?? [Math.max(0, index - 1), index + 3];
      hidden.fill(false, start, end);
      room -= sizes.slice(start, end).reduce((a, b) => a + b, 0);
    });
  } else if (total > budget * (whole ? 1 : 0.7)) {
    foldLists({ lines, lists }, hidden, goal);
    cutMiddle(lines, (index) => sizes[index], hidden, budget);
  }

  const elements = {};
  const shown = [];
  for (let index = 0; index < lines.length; index++) {
    if (!hidden[index]) {
      shown.push(clip(formatLine(lines[index], prefix, elements, Boolean(find || part || whole)), budget));
      continue;
    }
    const start = index;
    while (hidden[index + 1]) index++;
    const [from, to] = [partOf[start], partOf[index]];
    shown.push(`(… ${index - start + 1} lines folded, in part ${from === to ? from : `${from}-${to}`})`);
  }
  return { text: shown.join("\n"), elements, folded: hidden.includes(true) };
}
