"""What is asked of the page itself, where Playwright's locators can't tell."""

_PAGE_SCRIPT = r"""
const FIELD = "input:not([type=hidden],[type=submit],[type=button],[type=reset],[type=image])," +
  "select,textarea";
const SECTION = "fieldset,dialog,[role=dialog],[role=group],[role=radiogroup],nav,header,footer," +
  "aside,main,form,section";
const NEXT_PAGE = /^(next|older|(load|show) more)\b|^[\u203a\u00bb>\u2192]+$/i;
const CONTROL = "a[href],button,[role=button],[role=link],[onclick],input[type=submit]";
const ROW = "tr,[role=row]";
const TABLE = "table,[role=table],[role=grid],[role=treegrid]";

const tidy = (text) =>
  (text ?? "").replace(/[\u00ad\u200b\ufeff]/g, "").replace(/\s+/g, " ").trim();
const keyOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu)?.join(" ") ?? text;
const same = (a, b) => keyOf(a) === keyOf(b);
const withoutCount = (name) => name.replace(/\s*\(\d+\)$/, "");
const nameKey = (name) => keyOf(withoutCount(name));
const isToggle = (el) => el.type === "checkbox" || el.type === "radio";
const isBlock = (node) => node.nodeType === 1 &&
  (node.localName === "br" || !/^(inline|contents)/.test(getComputedStyle(node).display));

function isShown(el) {
  if (el.type === "file") return el.parentElement?.checkVisibility() ?? true;
  if (isToggle(el) && [...el.labels].some((label) => label.checkVisibility())) return true;
  if (getComputedStyle(el).display === "contents") return true;
  const box = el.getBoundingClientRect();
  return el.checkVisibility({ visibilityProperty: true }) && box.right + scrollX >= 0;
}

function kidsOf(node) {
  const slotted = node.assignedNodes?.() ?? [];
  const kids = [...(slotted.length ? slotted : (node.shadowRoot ?? node).childNodes)];
  return kids.filter((kid) => kid.nodeType === 3 || (kid.nodeType === 1 && isShown(kid)));
}

// Unlike innerText, it keeps the case that the site wrote, and enters shadow roots.
const texts = new Map();
function linesOf(node) {
  if (node.nodeType === 3) return node.data.replace(/\s+/g, " ");
  if (node.localName === "img") return ` ${node.alt} `;
  if (!texts.has(node)) {
    const text = node.matches(FIELD) ? " " : kidsOf(node).map(linesOf).join("");
    const padded =
      node.matches("a[href],button,sup,sub") || getComputedStyle(node).display !== "inline";
    texts.set(node, isBlock(node) ? `\n${text}\n` : padded ? ` ${text} ` : text);
  }
  return texts.get(node);
}
const textOf = (node) => tidy(linesOf(node));
const fragmentsOf = (node) =>
  node.nodeType === 3 ? [tidy(node.data)].filter(Boolean) : kidsOf(node).flatMap(fragmentsOf);
const allUnder = (node) =>
  kidsOf(node).flatMap((kid) => (kid.nodeType === 1 ? [kid, ...allUnder(kid)] : []));

function declaredName(el) {
  const ids = el.getAttribute("aria-labelledby")?.split(/\s+/) ?? [];
  const labellers = ids.map((id) => el.getRootNode().getElementById(id)?.textContent ?? "");
  return tidy(labellers.join(" ")) || tidy(el.getAttribute("aria-label"));
}

function textBeside(el, direction) {
  for (let node = el, level = 0; node && level < 3; node = node.parentElement, level++) {
    for (let other = node[direction]; other; other = other[direction]) {
      if (other.matches?.(FIELD) || other.querySelector?.(FIELD)) return "";
      const text = other.nodeType === 8 ? "" : tidy(other.textContent);
      if (text) return text.length <= 80 ? text : "";
    }
  }
  return "";
}

const fieldName = (el) =>
  declaredName(el) ||
  tidy([...(el.labels ?? [])].map(textOf).join(" ")) ||
  (el.matches("[aria-checked]") && textOf(el)) ||
  (isToggle(el) && textBeside(el, "nextSibling")) ||
  tidy(el.getAttribute("placeholder") || el.title) ||
  textBeside(el, "previousSibling") ||
  tidy(el.getAttribute("name") || el.id);

const contentName = (el) =>
  declaredName(el) || textOf(el) || tidy(el.value || el.title || el.textContent);

function sectionOf(el) {
  const section = el.parentElement?.closest(SECTION);
  const heading = section?.querySelector(":scope>:is(legend,h1,h2,h3)");
  return section ? declaredName(section) || (heading && textOf(heading)) || section.localName : "";
}

// The card or list item: the nearest repeated ancestor with text outside its controls.
function itemOf(el) {
  const says = (node) => node.nodeType === 3 ? tidy(node.data) :
    node !== el && !node.matches("a[href],button") && kidsOf(node).some(says);
  for (let node = el.parentElement; node; node = node.parentElement) {
    const listed = node.matches("li,tr,article,[role=listitem]");
    const repeated = [node.previousElementSibling, node.nextElementSibling].some(
      (other) => other?.localName === node.localName && other.classList[0] === node.classList[0]);
    if (listed ? textOf(node) !== textOf(el) : repeated && says(node)) return node;
  }
  let lone = el.parentElement; // the only card
  while (lone && !says(lone)) lone = lone.parentElement;
  return lone && !lone.matches("body,main,dialog") ? lone : el;
}

// What the banner around a control says, so that no other "Accept" is taken for it.
function noticeOf(el) {
  const says = (node) => node.nodeType === 3 ? node.data :
    node === el || node.matches(`${CONTROL},${FIELD}`) ? " " : kidsOf(node).map(says).join(" ");
  let around = el.parentElement;
  while (around && !tidy(says(around))) around = around.parentElement;
  return around ? tidy(says(around)).slice(0, 80) : "";
}
const noticeKey = (text) => keyOf(text).replace(/\d+/g, "0").replaceAll(" ", "").slice(0, 40);

const hintsOf = (el) => el.readOnly ? [] : [el.placeholder ?? "", el.title, fieldName(el)];

const tables = new Map();
function tableOf(el) {
  const table = el.closest(TABLE);
  if (table && !tables.has(table)) tables.set(table, readTable(table));
  return tables.get(table);
}

function readTable(table) {
  const all = [...table.querySelectorAll(ROW)]
    .filter((row) => row.closest(TABLE) === table && isShown(row))
    .map((row) => [...row.querySelectorAll("td,th,[role$=cell],[role$=header]")]
      .filter((cell) => cell.closest(ROW) === row && isShown(cell))
      .flatMap((cell) => Array(cell.colSpan ?? 1).fill(cell)))
    .filter((cells) => new Set(cells).size > 1);
  const heads = all.filter((cells) =>
    cells.every((cell) => cell.matches("th,[role=columnheader],thead td") || !textOf(cell)));
  const head = heads.find((cells) => cells.some(textOf));
  const body = all.filter((cells) => !heads.includes(cells) && !cells[0].closest("tfoot"));
  return head && {
    table,
    head,
    body,
    rows: body.filter((cells) => cells.length === head.length),
    columnOf(heading) { // one that stands twice names no column
      const found = new Set(head.filter((cell) => same(textOf(cell), heading)));
      return found.size > 1 && heading ? -1 : head.indexOf([...found][0]);
    },
    irregular: body.flat().some((cell) => cell.rowSpan > 1) ||
      Math.abs(table.getAttribute("aria-rowcount")) > all.length,
  };
}

function isInRow(el, column, wanted) {
  const table = tableOf(el);
  const cells = table?.rows.find((cells) => cells[0].closest(ROW).contains(el));
  const own = cells?.findIndex((cell) => cell.contains(el));
  return own >= 0 && same(textOf(table.head[own]), column) &&
    Object.entries(wanted).every(([heading, text]) => {
      const cell = cells[table.columnOf(heading)];
      return cell && textOf(cell).toLowerCase() === text.toLowerCase();
    });
}

// The same link in the menu and the footer, or the same Save above and below a form.
const doTheSame = (a, b) =>
  a.type === "submit" && a.form ?
    !a.closest("tr,li") && ["form", "name", "value", "formAction"].every((k) => a[k] === b[k]) :
    a.href === b.href && !/^(#?$|javascript:)/.test(a.getAttribute("href") ?? "");

function newFieldIn(form, known) {
  const fields = [...(form?.elements ?? [])].filter(
    (el) => el.matches(FIELD) && isShown(el) && !(el.closest("td") && tableOf(el)));
  const names = fields.map((el) => (el.type === "radio" ? el.name || "radio" : fieldName(el)));
  return names.find((name) => !known.some((old) => nameKey(name.slice(0, 200)) === nameKey(old)));
}

// Marks the one element that fits, so that the action can't land on another if the page shifts.
function markOnly(candidates, wanted) {
  const { name, isField, section, near, notice, column, row, exact, form, mark } = wanted;
  const key = exact ? (text) => tidy(text).toLowerCase() : keyOf;
  const named = (text) => key(withoutCount(text)) === key(withoutCount(name));
  const fitting = candidates.filter((el) =>
    isShown(el) &&
    (name === null || named((isField ? fieldName : contentName)(el))) &&
    (!notice || noticeKey(noticeOf(el)) === noticeKey(notice)) &&
    (!section || same(sectionOf(el), section)) &&
    (!row || isInRow(el, column, row)) &&
    near.every((text) => fragmentsOf(itemOf(el)).some((part) => key(part) === key(text))));
  const found = fitting.filter((el, index) => !index || !doTheSame(fitting[0], el));
  if (found.length !== 1) return { count: found.length };
  found[0].setAttribute("data-routine", mark);
  const submitted = found[0].form ?? found[0].closest("form");
  return { count: 1, newField: form && newFieldIn(submitted, form) };
}

function tablesWith(headings) {
  const everything = allUnder(document.documentElement);
  const paged = everything.some((el) =>
    el.matches(CONTROL) &&
    (el.rel === "next" || NEXT_PAGE.test(contentName(el))) &&
    !el.closest(":disabled,[aria-disabled=true],.disabled"));
  return everything.filter((el) => el.matches(TABLE)).map(tableOf)
    .filter((table) => table && headings.every((heading) => table.columnOf(heading) >= 0))
    .map(({ head, rows, columnOf, irregular }) => ({
      paged,
      irregular,
      rows: rows.map((cells) => Object.fromEntries([...head.map(textOf), ...headings]
        .filter((heading) => heading && columnOf(heading) >= 0)
        .map((heading) => [heading, textOf(cells[columnOf(heading)])]))),
    }));
}

// Tables as lists: their rows, how many the page says there are, and the way to the next ones.
function listsWith([headings, title]) {
  const everything = allUnder(document.documentElement);
  const titleOf = (table) => table.caption ?? everything.slice(0, everything.indexOf(table))
    .findLast((el) => el.matches("h2,h3,h4,h5,h6,legend"));
  const lines = linesOf(document.documentElement);
  const range = /(\d[\d,.]*)\s*(?:[-\u2013\u2014]|to)\s*\d[\d,.]*\s*(?:out )?of\s*(\d[\d,.]*)/i
    .exec(lines);
  const pages = /\bpage (\d+)\s*(?:of|\/)\s*(\d+)/i.exec(lines);
  const total = range?.[2] ?? /^\s*(\d[\d,.]*) (results|entries|records|rows)\b/im.exec(lines)?.[1];
  const controls = everything.filter((el) => el.matches(CONTROL) &&
    !el.closest(`:disabled,[aria-disabled=true],.disabled,${ROW}`));
  const named = (pattern) => controls.filter((el) => pattern.test(contentName(el)));
  const onward = controls.filter((el) => el.rel === "next" || NEXT_PAGE.test(contentName(el)));
  // A wizard has a "Next" too: a pager needs a further sign, and never sends a form.
  const next = onward.find((el) => !(el.type === "submit" && el.form?.method === "post") &&
    (range || pages || /more|page/i.test(contentName(el)) || el.closest("[class*=pagin]") ||
      /[?&/](p|pg|page\w*|offset|start|cursor|after)[=/-]/i.test(el.getAttribute("href"))));
  // Page numbers with no "Next" beside them, not even a disabled one.
  const hasNext = /\b(next|older|prev|previous|newer)\b/i.test(lines);
  const doubt = onward[0] ?? (hasNext ? null : named(/^\d{1,3}$/)[0]);
  const isSum = (cells) => /^(grand |sub-?)?(total|sum)\b/i.test(cells.map(textOf).find(Boolean)) &&
    new Set(cells.filter(textOf)).size <= Math.max(2, cells.length / 2);
  for (const el of everything) el.toggleAttribute("data-routine-next", el === next);
  return everything.filter((el) => el.matches(TABLE)).map(tableOf)
    .filter((found) => found && headings.every((heading) => found.columnOf(heading) >= 0))
    .filter(({ table }) => !title || (titleOf(table) && same(textOf(titleOf(table)), title)))
    .map(({ table, body, rows, columnOf, irregular }) => {
      (rows.at(-1)?.[0] ?? table).setAttribute("data-routine-end", "");
      return {
        rows: rows.filter((cells) => cells.some(textOf) && !isSum(cells))
          .map((cells) => headings.map((heading) => textOf(cells[columnOf(heading)]))),
        irregular: irregular || body.length > rows.length,
        busy: /^\s*loading\b.{0,20}$/im.test(lines) ||
          everything.some((el) => el.ariaBusy === "true"),
        total: total ? Number(total.replace(/\D/g, "")) : null,
        earlier: Number((range ?? pages)?.[1] ?? 1) !== 1 ||
          (!range && !pages && named(/^(prev|previous|newer)\b/i).length > 0),
        next: Boolean(next),
        doubt: doubt ? contentName(doubt) : pages && pages[1] !== pages[2] ? pages[0] : "",
      };
    });
}

const withoutColon = (text) => tidy(text).replace(/^[:\uff1a]\s*/, "");

// An empty block beside a label is an empty value, not a reason to take the next one.
function valuesAmong(following) {
  const first = following.findIndex((node) =>
    node.nodeType === 3 ? withoutColon(node.data) : node.localName !== "br");
  if (first < 0) return [];
  if (isBlock(following[first])) return [textOf(following[first])];
  const line = following.slice(first);
  const end = line.findIndex((node, i) => isBlock(node) || (i && node.matches?.("b,strong,label")));
  return [withoutColon(line.slice(0, end < 0 ? undefined : end).map(linesOf).join(""))];
}

function valuesBeside(label) {
  const search = (parent) => kidsOf(parent).flatMap((kid, index, kids) => {
    if (kid.matches?.(FIELD)) {
      const value = kid.selectedOptions ? [...kid.selectedOptions].map((o) => o.text) : [kid.value];
      return same(fieldName(kid), label) && kid.type !== "password" ? tidy(value.join(", ")) : [];
    }
    if (kid.matches?.("a[href],button")) return [];
    if (!same(textOf(kid), label) || kid.control || kid.localName === "h1") return search(kid);
    const table = kid.nodeType === 1 && tableOf(kid);
    const column = table ? table.head.indexOf(kid) : -1;
    if (column >= 0) return table.rows.length === 1 ? textOf(table.rows[0][column]) : [];
    return valuesAmong(kids.slice(index + 1));
  });
  const found = search(document.documentElement);
  if (found.length) return found;
  // Failing that, a line that starts with the label: "Total: 12.00", or else "Invoice 1234".
  const bare = tidy(label).replace(/\s*[:\uff1a]$/, "").toLowerCase();
  const rests = linesOf(document.documentElement).split("\n").map(tidy)
    .filter((line) => line.toLowerCase().startsWith(bare)).map((line) => line.slice(bare.length));
  const afterColon = rests.filter((rest) => /^\s*[:\uff1a]/.test(rest));
  // With no colon, words may be the rest of a longer label: "Total before tax".
  const isValue = (rest) =>
    /^(?!.*[:\uff1a](\s|$))[\s#]+(\S*\d|[^\p{L}\s]|[A-Z]{3} \d)/u.test(rest);
  return (afterColon.length ? afterColon : rests.filter(isValue)).map(withoutColon);
}

function snapshot() {
  const errors = allUnder(document.documentElement).flatMap((el) => {
    if (el.ariaInvalid === "true") return `"${fieldName(el)}" is marked invalid`;
    const classes = el.classList.value.replace(/(no|has|with)-error|error-?boundary/gi, "");
    const isError = /(\b|_)error|alert-danger|invalid-feedback/i.test(classes) &&
      !el.closest("td,pre,code,a,button") && !el.querySelector(`${FIELD},a[href],button`);
    return (isError && textOf(el).length <= 300 && textOf(el)) || [];
  });
  return { text: linesOf(document.documentElement), errors };
}

// Resolves once the page has not changed for a while. One that never rests is given up on.
const rest = (ms) => new Promise((done) => {
  const stop = () => (watcher.disconnect(), done());
  let timer = setTimeout(stop, ms);
  const watcher = new MutationObserver(() => (clearTimeout(timer), (timer = setTimeout(stop, ms))));
  watcher.observe(document, { subtree: true, childList: true, characterData: true });
  setTimeout(stop, 2000);
});

function scrollAround(el, to) {
  const scrolls = (box) => box.scrollHeight > box.clientHeight + 4 &&
    (box === document.scrollingElement || /auto|scroll/.test(getComputedStyle(box).overflowY));
  const area = (box) => box.clientWidth * box.clientHeight;
  let box = el;
  while (box && !scrolls(box)) box = box.parentElement;
  box ??= allUnder(document).filter(scrolls).sort((a, b) => area(b) - area(a))[0];
  const step = { down: 0.9, up: -0.9, top: -1e5, bottom: 1e5 }[to];
  box?.scrollBy({ top: step * box.clientHeight, behavior: "instant" });
}
"""


def in_page(function: str) -> str:
    """One of the functions above, for Playwright's `evaluate`."""
    return f"(...given) => {{ {_PAGE_SCRIPT} return {function}(...given); }}"
