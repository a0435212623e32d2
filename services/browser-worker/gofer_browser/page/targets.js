// Describing a control so that it can be found on another day, and finding it again.

const SECTION = "fieldset,dialog,[role=dialog],[role=group],[role=radiogroup],nav,header,footer,aside,main,form,section";
const ONE_TIME = /csrf|xsrf|token|nonce|viewstate|validation|time|idempot|captcha|build/i;
const LOOKS_LIKE_DATA = /\d{3}|\d[./-]\d/;

// "Inbox (3)" is the same link as "Inbox (4)".
const withoutCount = (name) => name.replace(/\s*\(\d+\)$/, "");
const nameKey = (name) => keyOf(withoutCount(name));

function sectionOf({ el }) {
  const section = closestAcross(parentOf(el), (node) => node.matches(SECTION));
  if (!section) return "";
  const heading = section.querySelector(":scope>legend,:scope>h1,:scope>h2,:scope>h3");
  return clip(declaredName(section) || (heading && tidy(plainText(heading))) || section.localName, 80);
}

function fragmentsOf(node, found = []) {
  for (const kid of node.kids) {
    if (typeof kid !== "string") fragmentsOf(kid, found);
    else if (tidy(kid)) found.push(tidy(kid));
  }
  return found;
}

// The card or list item that a control belongs to: the nearest repeated ancestor that says more.
function itemOf(control) {
  for (let node = control.parent; node; node = node.parent) {
    const { el } = node;
    const alike = (other) => other?.localName === el.localName && other.classList[0] === el.classList[0];
    const repeated = el.matches("li,tr,article,[role=listitem]") || alike(el.previousElementSibling) || alike(el.nextElementSibling);
    if (!repeated) continue;
    const saysMore = textOutsideControls(node).trim() || (el.matches("li,tr,article") && fragmentsOf(node).length > fragmentsOf(control).length);
    if (saysMore) return node;
  }
  return null;
}

// Today's only card may be another's tomorrow, and one of many may be left alone.
function loneCardOf(control) {
  let node = control.parent;
  while (node && !textOutsideControls(node).trim()) node = node.parent;
  return node?.parent && !node.el.matches("main,dialog,[role=dialog]") && !descendants(node, (each) => each.role && isField(each)).length ? node : null;
}

const titlesIn = (card) => descendants(card, ({ el }) => el.matches("h2,h3,h4,h5,h6,b,strong,[role=heading]")).flatMap((title) => fragmentsOf(title));

const isSubmit = (el) => Boolean(el.form) && (el.type === "submit" || el.type === "image");

// The same link in the menu and the footer, or the same Save above and below a form.
function doTheSame({ el: a }, { el: b }) {
  if (isSubmit(a)) return isSubmit(b) && a.form === b.form && a.name === b.name && a.value === b.value && a.formAction === b.formAction && !a.closest("tr,li");
  return a.localName === "a" && a.href === b.href && !/^(#?$|javascript:)/.test(a.getAttribute("href") ?? "");
}

function inRow(page, control, row) {
  const place = placeInTable(page, control);
  if (!place || !sameText(place.table.headers[place.column] ?? "", row.column)) return false;
  return Object.entries(row.cells).every(([heading, text]) => {
    const cell = place.row.cells[columnOf(place.table, heading)];
    return cell && !isAmbiguous(place.table, place.row, heading) && cellText(cell).toLowerCase() === text.toLowerCase();
  });
}

// What the banner or dialog around a control says, so that no other "Accept" is taken for it.
function noticeOf(control) {
  let around = control.parent;
  while (around && !tidy(textOutsideControls(around))) around = around.parent;
  return clip(tidy(around ? textOutsideControls(around) : ""), 80);
}

const noticeKey = (text) => words(text).replace(/\d+/g, "0").slice(0, 60);

function locate(page, target) {
  const anyName = target.row && !target.name;
  const same = target.exact ? (a, b) => tidy(a).toLowerCase() === tidy(b).toLowerCase() : sameText;
  const wanted = nameKey(target.name);
  const named = ({ name }) => (target.exact ? same(withoutCount(name), withoutCount(target.name)) : nameKey(name) === wanted);
  const found = page.controls.filter((control) => {
    if (control.role !== target.role || !(anyName || named(control))) return false;
    if (target.section && !sameText(sectionOf(control), target.section)) return false;
    if (target.notice && noticeKey(noticeOf(control)) !== noticeKey(target.notice)) return false;
    if (target.row) return inRow(page, control, target.row);
    if (!target.near.length) return true;
    const item = itemOf(control) ?? loneCardOf(control);
    const fragments = item ? fragmentsOf(item) : [];
    return target.near.every((text) => fragments.some((fragment) => same(fragment, text)));
  });
  return found.filter((control, index) => !index || !doTheSame(found[0], control));
}

function fieldsSentBy(page, el) {
  const form = el.form ?? el.closest("form");
  return page.controls.filter((control) => isField(control) && (!form || form.contains(control.el) || control.el.form === form));
}

function formOf(page, { el }) {
  if (!(el.form ?? el.closest("form"))) return null;
  const fields = fieldsSentBy(page, el).filter((field) => !placeInTable(page, field));
  return [...new Set(fields.map((field) => (field.role === "radio" ? field.el.name || "radio" : nameKey(field.name))))].sort();
}

// Equal for two attempts that would send the same thing, whether by the button or by Enter.
function submission(page, control) {
  const { el } = control;
  const button = el.form && isField(control) ? page.controls.find((other) => other.el.form === el.form && isSubmit(other.el)) : null;
  const trigger = button ?? control;
  const place = placeInTable(page, trigger);
  const item = place?.row.node ?? (isSubmit(trigger.el) ? null : itemOf(trigger));
  const values = fieldsSentBy(page, el).map(({ el, role }) =>
    TOGGLES.has(role) ? isChecked(el) : isConcealed(el) ? valueOf(el).length > 0 : valueOf(el),
  );
  // A form is the same on whichever page it is shown, and whatever its one-time tokens are.
  const form = isSubmit(trigger.el) ? trigger.el.form : null;
  const hidden = [...(form?.querySelectorAll("input[type=hidden]") ?? [])].filter(({ name }) => !ONE_TIME.test(name));
  const address = form ? URL.parse(form.getAttribute("action") ?? "", document.baseURI)?.href : location.href;
  return JSON.stringify([address, hidden.map(({ value }) => value), trigger.name, trigger.el.value, item ? fragmentsOf(item).slice(0, 3) : null, values]);
}

const rowCells = ({ table, row }, keep) =>
  Object.fromEntries(table.headers.map((heading, index) => [heading, cellText(row.cells[index])]).filter(([heading, text]) => heading && keep(text) && !isAmbiguous(table, row, heading)));

// The goal names it in its own right, not within another of these texts: "ada.ito" doesn't name the surname Ito.
function mentionsApart(goal, text, others) {
  if (!mentions(goal, text)) return false;
  const longer = others.filter((other) => !mentions(text, other) && mentions(other, text));
  return mentions(longer.reduce((rest, other) => rest.replace(new RegExp(` ${words(other)}(?= )`, "g"), ""), ` ${words(goal)} `), text);
}

const wasSearchedFor = (page, text) => page.controls.some(({ el, role }) => role === "textbox" && sameText(valueOf(el), text));

// Only what the goal itself names may single out a row or card: all else can differ tomorrow.
function describe(page, control, goal, byRule) {
  const target = { role: control.role, name: control.name, section: "", near: [], row: null };
  const finds = () => {
    const found = locate(page, target);
    return found.length === 1 && (found[0] === control || doTheSame(found[0], control));
  };
  const isData = !isField(control) && LOOKS_LIKE_DATA.test(nameKey(control.name).replaceAll(" ", "-")) && !mentions(goal, control.name);
  const place = placeInTable(page, control);

  if (place) {
    const { headers, rows } = place.table;
    const texts = Object.values(rowCells(place, () => true));
    // In a lone row, a control's name may be only what it does, such as "Approve".
    const tellsRow = (text) => !sameText(text, control.name) || rows.length > 1 || /\d/.test(text) || wasSearchedFor(page, text);
    const named = (text) => mentionsApart(goal, text, texts) && tellsRow(text);
    target.row = { headers, column: headers[place.column] ?? "", cells: rowCells(place, byRule ? () => true : named) };
    const ownsCell = descendants(place.row.cells[place.column] ?? { kids: [] }, (node) => node.role === control.role).length === 1;
    const nameVaries = isData || rows.some((row) => !sameText(cellText(row.cells[place.column] ?? ""), cellText(place.row.cells[place.column] ?? "")));
    if (ownsCell && (isField(control) || (nameVaries && (byRule || isData)))) target.name = "";
    if (!Object.keys(target.row.cells).length) return { why: "the task doesn't name its row" };
    if (target.name && isData) return { why: "its name holds data that the task doesn't give" };
    return finds() ? { target } : { why: "the task doesn't single out its row" };
  }
  if (byRule) return { why: "it is not in a table with headings" };
  if (isData) return { why: "its name holds data that the task doesn't give" };
  const item = isField(control) && finds() ? null : itemOf(control);
  const lone = !item && !isField(control) && finds() && loneCardOf(control);
  const texts = item ? fragmentsOf(item) : lone ? titlesIn(lone) : [];
  const near = texts.filter((text) => mentionsApart(goal, text, texts) && !sameText(text, control.name));
  target.near = [...new Set(near)].slice(0, 4);
  if (!finds()) target.section = sectionOf(control);
  return finds() ? { target, alone: Boolean(lone) } : { why: "others on the page look the same" };
}
