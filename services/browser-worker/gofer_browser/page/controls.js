// What an element is to a person: its role, its name and its state.

const INPUT_ROLES = {
  button: "button", submit: "button", reset: "button", image: "button",
  checkbox: "checkbox", radio: "radio", file: "file", password: "password", range: "slider", color: "color",
  date: "date", time: "time", month: "month", week: "week", "datetime-local": "datetime",
};
const ARIA_ROLES = {
  button: "button", link: "link", checkbox: "checkbox", radio: "radio", switch: "switch", tab: "tab",
  option: "option", menuitem: "menuitem", menuitemcheckbox: "checkbox", menuitemradio: "radio",
  treeitem: "treeitem", combobox: "combobox", textbox: "textbox", searchbox: "textbox", slider: "slider",
  spinbutton: "textbox",
};
const TOGGLES = new Set(["checkbox", "radio", "switch"]);
const NAMED_BY_CONTENT = new Set(["button", "link", "tab", "option", "menuitem", "treeitem", "clickable", "draggable", "canvas", "drawing", "shape"]);
const ERROR_CLASS = /(?<!no-|has-|with-)\berror(?!-?boundary)|[-_]error\b|alert-danger|invalid-feedback/i;
const TELLING = /prev|next|close|search|menu|arrow|scroll|logo/i; // in a class or a file name
const MAX_OPTIONS_SHOWN = 25;

const concealed = new WeakSet(); // fields that a secret was typed into

// `assignedSlot` is null for the slots of a closed shadow root.
const slotOf = (node) =>
  node.assignedSlot ?? [...(closedRoots.get(node.parentElement)?.querySelectorAll("slot") ?? [])].find((slot) => slot.assignedNodes().includes(node));
const parentOf = (node) => slotOf(node) ?? node.parentElement ?? node.getRootNode().host ?? null;
const shadowOf = (el) => el.shadowRoot ?? closedRoots.get(el);
const isField = (control) => !NAMED_BY_CONTENT.has(control.role);
const isNativeField = (el) => ["input", "select", "textarea"].includes(el.localName);
// CodeMirror 5 and Ace draw their text, and take keys through a hidden field.
const codeEditorOf = (el) => (el.CodeMirror?.getValue ? el.CodeMirror : el.env?.editor?.getValue ? el.env.editor : null);
const isConcealed = (el) => el.type === "password" || concealed.has(el);
const isDisabled = (el) => el.matches(":disabled,[aria-disabled=true]");
const isChecked = (el) => (el.localName === "input" ? el.checked : [el.ariaChecked, el.ariaPressed].includes("true"));
const showsError = (el) => ERROR_CLASS.test(el.getAttribute?.("class") ?? "");

// The chosen filter, tab or page, where only its class or its list item's says so.
const looksCurrent = (el) => el.matches(":is(.active,.selected,.current),li:is(.active,.selected,.current)>:first-child");

function closestAcross(el, test) {
  for (let node = el; node; node = parentOf(node)) if (test(node)) return node;
  return null;
}

function roleOf(el) {
  const declared = ARIA_ROLES[el.getAttribute("role")];
  // What a widget keeps for its own use: a copy of its value, or the box that shows it.
  if (el.localName === "input" && el.type === "text" && el.ariaHidden === "true" && el.tabIndex < 0 && !el.labels.length) return null;
  if (declared === "textbox" && el.ariaReadOnly === "true" && !isNativeField(el) && el.parentElement?.closest("[role=combobox]")) return null;
  switch (el.localName) {
    case "input":
      return INPUT_ROLES[el.type] ?? (declared === "combobox" ? declared : "textbox");
    case "select":
      return "select";
    case "textarea":
      return "textbox";
    case "button":
    case "summary":
      return declared ?? "button";
    case "a":
      return declared ?? (el.hasAttribute("href") ? "link" : null);
  }
  if (el.localName === "div" && el.className && codeEditorOf(el)) return "textbox";
  return el.isContentEditable && !el.parentElement?.isContentEditable ? "textbox" : (declared ?? null);
}

// The text inside an element, hidden or not, without that of the fields in it.
function plainText(node) {
  if (node.nodeType === Node.TEXT_NODE) return node.data;
  if (node.nodeType !== Node.ELEMENT_NODE || isNativeField(node) || ["script", "style"].includes(node.localName)) return "";
  if (node.localName === "img") return ` ${node.alt} `;
  const kids = node.localName === "slot" ? node.assignedNodes({ flatten: true }) : node.childNodes;
  return [...kids].map(plainText).join("");
}

function declaredName(el) {
  const root = el.getRootNode();
  const labellers = (el.getAttribute("aria-labelledby") ?? "").split(/\s+/).map((id) => id && root.getElementById(id));
  // A dropdown that is labelled by its own value would change its name with each choice.
  const ownValue = (labeller) => el.getAttribute("role") === "combobox" && el.contains(labeller);
  return tidy(labellers.filter((labeller) => labeller && !ownValue(labeller)).map(plainText).join(" ")) || tidy(el.getAttribute("aria-label"));
}

// For a field with no label: the short text just before it or, for a toggle, just after it.
function textBeside(el, direction) {
  for (let node = el, level = 0; node && level < (isNativeField(el) ? 3 : 5); node = parentOf(node), level++) {
    for (let other = node[direction]; other; other = other[direction]) {
      if (other.matches?.("[role=toolbar]") || (el.isContentEditable && other.ariaHidden === "true")) continue; // or line numbers
      if (other.matches?.("input:not([type=hidden]),select,textarea,h1,h2") || other.querySelector?.("input,select,textarea,h1,h2")) return "";
      const text = tidy(plainText(other));
      if (text) return text.length <= 80 && other.localName !== "button" ? text : "";
    }
  }
  return "";
}

// A widget that has replaced a field stands just after it, and the label stays with the field.
function replacedLabels(el) {
  for (let node = el, level = 0; node && level < 6; node = node.parentElement, level++) {
    const before = node.previousElementSibling;
    if (before?.matches("select,textarea") && before.offsetWidth <= 1) return [...before.labels];
  }
  return [];
}

function fieldName(el, role) {
  const name =
    declaredName(el) ||
    tidy([...(el.labels ?? [])].map(plainText).join(" ")) ||
    tidy(replacedLabels(el).map(plainText).join(" ")) ||
    (TOGGLES.has(role) && (tidy(plainText(el)) || textBeside(el, "nextSibling"))) ||
    tidy(el.getAttribute("placeholder") || el.dataset.placeholder || el.getAttribute("title")) ||
    textBeside(el, "previousSibling") ||
    tidy(el.getAttribute("name") || el.id);
  return clip(name.replace(/\s*:$/, ""), 200);
}

// For a control with no text, whatever says what its picture means.
function iconName(el, onGuess) {
  const titled = el.querySelector("[aria-label],[title],title");
  const title = el.getAttribute("title") || titled?.getAttribute("aria-label") || titled?.getAttribute("title") || titled?.textContent;
  const spoken = tidy(title) || tidy(el.innerText) || tidy(el.textContent);
  if (spoken) return spoken;
  const classes = [el, ...el.querySelectorAll("i,span,svg")].map((node) => node.getAttribute("class") ?? "").join(" ");
  const icons = [...classes.matchAll(/\b(?:fa|bi|mdi|icon|glyphicon|lucide|octicon)-([a-z-]{3,})/g)].map((match) => match[1]);
  const source = el.getAttribute("src") ?? el.querySelector("img")?.getAttribute("src") ?? el.getAttribute("href") ?? "";
  const file = source.startsWith("data:") ? "" : source.split(/[?#]/)[0].split("/").filter(Boolean).pop();
  const isIcon = el.getBoundingClientRect().width <= 4 * ICON_PX && !el.href;
  if (isIcon && !icons.length && !TELLING.test(`${classes} ${file}`)) onGuess();
  const colour = swatchColour(el, getComputedStyle(el));
  return tidy(icons.join(" ") || colour || file || el.getAttribute("name") || el.id || el.getAttribute("class")).slice(0, 40);
}

function contentName(el, content, onGuess) {
  const own = el.localName === "input" ? el.value || el.alt || el.type : content;
  return clip(declaredName(el) || tidy(own) || iconName(el, onGuess), 200);
}

function valueOf(el) {
  if (el.localName === "select") return [...el.selectedOptions].map((option) => tidy(option.label)).join(", ");
  if (el.type === "file") return [...el.files].map((file) => file.name).join(", ");
  return isNativeField(el) ? el.value : (el.getAttribute("aria-valuenow") ?? codeEditorOf(el)?.getValue() ?? el.innerText ?? "");
}

function stateOf({ el, role, name, content }, allOptions) {
  const state = [];
  if (TOGGLES.has(role)) state.push(isChecked(el) ? "checked" : "unchecked");
  else if (isField({ role })) {
    const value = tidy(valueOf(el));
    if (value) state.push(isConcealed(el) ? "= (hidden)" : `= "${clip(value, 300)}"`);
    const hint = tidy(el.getAttribute("placeholder"));
    if (!value && hint && hint !== name) state.push(`hint "${clip(hint, 60)}"`);
  } else if (content && !words(name).includes(words(clip(content, 200)))) state.push(`shows "${clip(content, 100)}"`);
  const place = placeOf({ el, role });
  if (place) state.push(place);
  if (el.localName === "textarea") state.push("multiline");
  if (el.required) state.push("required");
  if (el.readOnly) state.push("readonly");
  if (isDisabled(el)) state.push("disabled");
  for (const flag of ["invalid", "expanded", "selected", "pressed"]) {
    if (el.getAttribute(`aria-${flag}`) === "true") state.push(flag);
  }
  if (el.ariaCurrent ? el.ariaCurrent !== "false" : role === "link" && looksCurrent(el)) state.push("current");
  if (role === "select") {
    const options = [...el.options].map((option) => clip(tidy(option.label), 80));
    const shown = allOptions ? options : options.slice(0, MAX_OPTIONS_SHOWN);
    const rest = options.length - shown.length;
    state.push(`${el.multiple ? "multiple " : ""}options: ${shown.join("; ")}${rest ? `; … ${rest} more` : ""}`);
  }
  return state.join(" ");
}
