// The ways in which a page takes a date: in parts, as text, or from a calendar.

const PART_NAMES = {
  year: /\b(year|y{2,4}|jahr|jjjj|année|año|anno|ano|aaaa|jaar)\b/i,
  month: /\b(month|mm|monat|mois|mes|mese|mês|maand)\b/i,
  day: /\b(day|dd|tag|tt|jour|jj|día|dia|giorno|dag)\b/i,
};
const COMMON_LANGUAGES = ["en", "de", "fr", "es", "it", "pt", "nl"];
const TURNS = { "-1": /prev|back|earlier|left|zurück|précédent|anterior|^[<‹«←]$/i, 1: /next|forward|later|right|weiter|suivant|siguiente|^[>›»→]$/i };

let monthNames = null;

function monthIn(text) {
  if (!monthNames) {
    monthNames = new Map();
    const declared = [...document.querySelectorAll("[lang]")].map(({ lang }) => lang).filter((lang) => /^[a-z]{2}(-[a-z]{2})?$/i.test(lang));
    for (const language of new Set([...COMMON_LANGUAGES, ...declared])) {
      for (const style of [{ month: "long" }, { month: "short" }, { month: "long", day: "numeric" }]) {
        const format = new Intl.DateTimeFormat(language, { ...style, calendar: "gregory" });
        for (let month = 1; month <= 12; month++) {
          const name = words(format.formatToParts(new Date(2001, month - 1, 1)).find(({ type }) => type === "month").value);
          if (/\p{L}/u.test(name) && !monthNames.has(name)) monthNames.set(name, month);
        }
      }
    }
  }
  // "mar" is also a weekday in some languages, so the longest name wins.
  const [name] = words(text).split(" ").filter((word) => monthNames.has(word)).sort((a, b) => b.length - a.length);
  return monthNames.get(name) ?? null;
}

const yearIn = (text) => Number(text.match(/(?<!\d)[12]\d{3}(?!\d)/)?.[0]) || null;
const numberIn = (text) => Number(text.match(/\d+/)?.[0]) || null;
const partValue = (part, text) => (part === "month" && monthIn(text)) || numberIn(text);

function partOf({ el, name }) {
  const labels = [...(el.options ?? [])].map(({ label }) => label);
  const numbers = labels.map(numberIn).filter(Boolean);
  if (labels.filter(monthIn).length >= 12) return "month";
  if (numbers.length) return numbers.every((n) => n > 1000) ? "year" : numbers.length === 12 ? "month" : numbers.length >= 28 && numbers.length <= 31 ? "day" : null;
  for (const hint of [name, ...["placeholder", "autocomplete", "name", "id"].map((key) => el.getAttribute(key) ?? "")]) {
    const parts = Object.keys(PART_NAMES).filter((part) => PART_NAMES[part].test(hint.replace(/_|(?<=[a-z])(?=[A-Z])/g, " ")));
    if (parts.length) return parts.length === 1 ? parts[0] : null;
  }
  return null;
}

// The day, month and year fields that belong with the aimed-at one.
function partsAround(page, el) {
  const standsForAll = el.getAttribute("aria-hidden") === "true";
  for (let group = parentOf(el), up = 0; group && up < 6; group = parentOf(group), up++) {
    const fields = page.controls.filter((control) => isField(control) && isWithin(control.el, group) && partOf(control));
    const at = standsForAll ? 0 : fields.findIndex((control) => control.el === el);
    if (at < 0) return null;
    if (fields.length < 3) continue;
    const parts = Object.fromEntries(fields.slice(at - (at % 3)).slice(0, 3).map((control) => [partOf(control), control]));
    return Object.keys(parts).length === 3 ? parts : null;
  }
  return null;
}

let dateParts = null;

function dateField() {
  const page = buildTree();
  const { el, name } = aimed;
  dateParts = partsAround(page, el);
  const described = (el.getAttribute("aria-describedby") ?? "").split(/\s+/).map((id) => el.getRootNode().getElementById(id)?.textContent);
  const written = [...el.attributes].filter((each) => /placeholder|title|format/.test(each.name)).map(({ value }) => value);
  const widget = page.nodes.get(widgetOf(page, el));
  return unusable(el) ?? {
    native: SET_WHOLE.has(el.type),
    inParts: Boolean(dateParts),
    typable: el.matches("input:read-write"),
    hints: [...written, name, ...described, valueOf(el), textBeside(el, "nextSibling"), widget && textOf(widget).slice(0, 200)].filter(Boolean),
  };
}

function aimAtPart(part, number) {
  aimed = dateParts[part];
  const option = [...(aimed.el.options ?? [])].find(({ label }) => partValue(part, label) === number);
  const text = String(number).padStart(2, "0");
  const shortYear = aimed.el.maxLength === 2 || /^yy$/i.test(aimed.el.placeholder ?? "");
  return { role: aimed.role, text: option ? tidy(option.label) : shortYear ? text.slice(-2) : text, segment: !isNativeField(aimed.el) };
}

const partOption = (part, number) => offered().map(optionLabel).find((label) => partValue(part, label) === number) ?? String(number);

const partValues = () => Object.fromEntries(Object.entries(dateParts).map(([part, { el }]) => [part, partValue(part, valueOf(el) || parentOf(parentOf(el)).innerText)]));

// Runs of like elements that count from 1 to 28 or more, each of them a month.
function dayRuns(nodes) {
  const counting = new Map();
  const runs = [];
  for (const node of nodes) {
    const text = node.kids.filter((kid) => typeof kid === "string").join("").trim();
    if (!/^\d\d?$/.test(text)) continue;
    let depth = 0;
    for (let above = node; above; above = above.parent) depth++;
    if (Number(text) === 1) runs.push(counting.set(depth, []).get(depth));
    if (counting.get(depth)?.length === Number(text) - 1) counting.get(depth).push(node);
  }
  return runs.filter((run) => run.length >= 28);
}

const spoken = (node) => (typeof node === "string" ? node : isNativeField(node.el) ? valueOf(node.el) : node.kids.map(spoken).join(" "));

// Months since the year 0: from a day's own label, or else from the heading above the days.
function monthOfRun(run, runs) {
  const labels = [run[14], run[14].parent].flatMap(({ el }) => [el.getAttribute("aria-label"), el.title]).filter(Boolean);
  const count = (text) => (monthIn(text) && yearIn(text) ? yearIn(text) * 12 + monthIn(text) - 1 : null);
  let month = labels.map(count).find(Boolean);
  for (let node = run[0].parent, up = 0; !month && node && up < 8; node = node.parent, up++) {
    const inside = runs.filter(([first]) => isWithin(first.el, node.el));
    if (inside.length > 1) break;
    month = count(spoken(node));
  }
  return month;
}

function calendar() {
  const page = buildTree();
  const nodes = [...page.nodes.values()];
  const opened = dayRuns(nodes.filter(({ el }) => !opener.shown.has(el)));
  const runs = opened.length ? opened : dayRuns(nodes);
  const months = runs.map((days) => ({ days, month: monthOfRun(days, runs) })).filter(({ month }) => month);
  return { page, months };
}

function nearDays(page, days, test) {
  for (let node = days[0].parent, up = 0; node && up < 8 && !isWithin(opener.control.el, node.el); node = node.parent, up++) {
    const found = page.controls.find((control) => isWithin(control.el, node.el) && test(control));
    if (found) return found;
  }
  return null;
}

// Aims at whatever comes next on the way to this date, and says what to do with it.
function aimInCalendar(year, month, day, mayJump) {
  const { page, months } = calendar();
  if (!months.length) return { next: "none" };
  const wanted = year * 12 + month - 1;
  const [{ days, month: at }] = months;
  const cell = months.find((each) => each.month === wanted)?.days[day - 1];
  if (cell) {
    const barred = [cell, cell.parent].some(({ el }) => isDisabled(el) || /disabled|unavailable|unselectable/i.test(el.getAttribute("class")));
    aimed = { el: cell.el, role: "clickable", name: String(day) };
    return barred ? { problem: "the calendar doesn't allow that day" } : { next: "pick" };
  }
  const [part, number] = Math.floor(at / 12) === year ? ["month", month] : ["year", year];
  const jump = mayJump && nearDays(page, days, (control) => isNativeField(control.el) && partOf(control) === part);
  if (jump) {
    dateParts = { [part]: jump };
    return { next: "jump", part, number, at };
  }
  const says = ({ el, name }) => `${name} ${el.getAttribute("class") ?? ""}`;
  const way = TURNS[Math.sign(wanted - at)];
  const turns = (control) => !isField(control) && !/\d/.test(control.name) && (way.test(control.name) || way.test(says(control)));
  const byYear = (control) => /year|super|^[«»]/i.test(says(control));
  const button =
    (Math.abs(wanted - at) >= 12 && nearDays(page, days, (control) => turns(control) && byYear(control))) ||
    nearDays(page, days, (control) => turns(control) && !byYear(control)) ||
    nearDays(page, days, turns);
  if (!button) return { problem: "the calendar doesn't go to that month" };
  aimed = button;
  return { next: "turn", at };
}

// What the field shows or, for a button that opens a calendar, the field beside it.
function shownDate() {
  if (!opener) return { gone: true, text: "", month: null };
  const { el } = opener.control;
  const beside = isNativeField(el) ? null : parentOf(el)?.querySelector("input:not([type=hidden])");
  const text = tidy(beside ? beside.value : isNativeField(el) ? el.value : `${el.innerText} ${declaredName(el)}`);
  return { text, month: monthIn(text), gone: !el.isConnected };
}
