// A custom dropdown or typeahead: what it offers once open, and what it shows as chosen.

const REMOVES = /^[×✕x]$|\b(remove|close|delete|deselect)\b/i;
const NOTICE = /^(no (results|options|matches|data)|searching|loading)\b/i; // shown in an option's place
const MAX_SCROLLS = 150;

let opener = null; // {control, shown}: the control that opens a popup, and what was there before

function beginPopup() {
  opener = { control: aimed, shown: new Set(buildTree().nodes.keys()) };
  return {};
}

// The part around a field that is still the same widget: its chips, its arrow, its shown value.
function widgetOf(page, el) {
  if (el.localName !== "input") return el;
  const foreign = page.controls.filter((other) => other.el !== el && (isField(other) || isSubmit(other.el))).map((other) => other.el);
  let box = el;
  for (let up = 0, next; up < 4 && (next = parentOf(box)) && !next.matches("form,body,td,fieldset"); up++, box = next) {
    if ([...foreign, ...el.labels].some((other) => isWithin(other, next) && !isWithin(el, other))) break;
  }
  return box;
}

function popupsOf(el) {
  const ids = ["aria-controls", "aria-owns"].flatMap((name) => el.getAttribute(name)?.split(/\s+/) ?? []);
  return ids.map((id) => el.getRootNode().getElementById(id)).filter(Boolean);
}

// Real options if there are any, else whatever can be clicked in what has opened.
function offered(page = buildTree()) {
  const { el } = opener.control;
  const popups = popupsOf(el);
  const inPopup = (control) => popups.some((popup) => isWithin(control.el, popup));
  const besidePopup = (control) => popups.some((popup) => !isWithin(el, parentOf(popup)) && isWithin(control.el, parentOf(popup)));
  const isNew = (control) => !opener.shown.has(control.el);
  const widget = widgetOf(page, el);
  const options = page.controls.filter(({ role }) => role === "option" || role === "menuitem");
  const others = page.controls.filter((control) => control.content && !isSubmit(control.el) && (!isField(control) || TOGGLES.has(control.role)));
  const wasOpen = !popups.length && el.getAttribute("aria-expanded") !== "false";
  const groups = [
    options.filter(inPopup),
    options.filter(isNew),
    others.filter((control) => inPopup(control) || besidePopup(control)),
    others.filter((control) => isNew(control) && !(el.matches("[role=combobox]") && isWithin(control.el, widget))),
    options.filter(({ role }) => wasOpen && role === "option"),
  ];
  return groups.find((group) => group.length) ?? [];
}

const optionLabel = (option) => (!option.holdsControls && declaredName(option.el)) || tidy(textOf(option)) || tidy(option.el.title);

function aimAtOption(wanted) {
  const options = offered();
  const { found } = [optionLabel, (option) => option.content].map((labelOf) => matchOption(options, wanted, labelOf)).find((match) => match.found) ?? {};
  const twins = found && opener.control.isReplayed ? options.filter((option) => optionLabel(option) === optionLabel(found)) : [];
  if (twins.length > 1) return { problem: `${twins.length} options are called "${wanted}"`, found: false, labels: [] };
  if (found) aimed = found;
  return { found: Boolean(found), labels: options.map(optionLabel).filter((label) => !NOTICE.test(label)) };
}

// A long list draws only the options in view.
async function scrollToOption(wanted) {
  for (let frames = 0; frames < 40 && isAnimating(); frames++) await nextFrame();
  const first = offered()[0]?.el;
  const scrolls = (el) => el.scrollHeight > el.clientHeight + 4 && getComputedStyle(el).overflowY !== "visible";
  const list = first && closestAcross(parentOf(first), scrolls);
  const labels = [];
  for (let turn = 0; list && !isWithin(opener.control.el, list) && turn < MAX_SCROLLS; turn++) {
    const before = list.scrollTop;
    list.scrollTo({ top: turn && before + list.clientHeight * 0.9, behavior: "instant" });
    if (turn && list.scrollTop === before) break;
    await nextFrame().then(nextFrame);
    const seen = aimAtOption(wanted);
    if (seen.found) return seen;
    labels.push(...seen.labels);
  }
  return { found: false, labels };
}

function aimAtOpener() {
  const { el } = opener.control;
  const inner = el.localName !== "input" && [...el.querySelectorAll("input:read-write")].find((input) => input.checkVisibility());
  aimed = inner ? { el: inner, role: "textbox", name: opener.control.name } : opener.control;
  return {};
}

function chipsOf(page) {
  const options = new Set(offered(page));
  const chips = [];
  (function collect(node) {
    if (!node || options.has(node) || node.el.matches("[role=listbox],label,legend")) return;
    const text = tidy(node.kids.filter((kid) => typeof kid === "string").join(""));
    if (words(text)) chips.push({ text, node });
    for (const kid of node.kids) if (kid.el) collect(kid);
  })(page.nodes.get(widgetOf(page, opener.control.el)));
  return chips;
}

function dropdownState() {
  if (!opener) return { newDocument: true };
  const page = buildTree();
  const { el } = opener.control;
  const expanded = el.getAttribute("aria-expanded");
  const hidden = [...(el.closest("form")?.querySelectorAll("input[type=hidden],select") ?? [])];
  return {
    gone: !el.isConnected,
    open: expanded === "true" || (expanded === null && offered(page).some((option) => !opener.shown.has(option.el))),
    text: el.localName === "input" ? el.value : "",
    chips: chipsOf(page).map(({ text }) => text),
    // A widget may show the choice elsewhere, or only keep it.
    around: JSON.stringify([hidden.map(valueOf), page.controls.length, textOf(page.root)]),
    searches: Boolean(deepFocus()?.matches("input:read-write")),
  };
}

// `byKey`: the chip has no button, so it is clicked and then deleted.
function aimAtRemover(text) {
  const page = buildTree();
  const chips = chipsOf(page);
  const chip = chips.find((each) => each.text === text)?.node;
  const holdsOthers = (node) => isWithin(opener.control.el, node.el) || chips.some((other) => other.node !== chip && isWithin(other.node.el, node.el));
  for (let node = chip; node && !holdsOthers(node); node = node.parent) {
    const [button] = descendants(node, (kid) => kid.role && REMOVES.test(kid.name));
    if (button) return (aimed = button), { found: true };
  }
  if (chip?.role) aimed = chip;
  return { found: Boolean(chip?.role), byKey: true };
}
