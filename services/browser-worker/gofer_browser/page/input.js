// Getting the aimed-at element ready for real input, and reading back what the input did.
// Each function returns {problem} instead of throwing; `passing` means that waiting may cure it.

let aimed = null;
let typed = new Map(); // field -> {name, value} as it was read back, since the last click or key
let besideTyping = new WeakSet(); // the controls that were there before the last typing

const passing = (problem) => ({ problem, passing: true });

function deepElementAt(x, y) {
  let el = document.elementFromPoint(x, y);
  for (let inner; el && (inner = shadowOf(el)?.elementFromPoint(x, y)) && inner !== el; ) el = inner;
  return el;
}

function deepFocus() {
  let el = document.activeElement;
  for (let inner; el && (inner = shadowOf(el)?.activeElement); ) el = inner;
  return el;
}

const isWithin = (el, container) => Boolean(closestAcross(el, (node) => node === container));

function unusable(el) {
  if (!el.isConnected) return { problem: "it has left the page" };
  return isDisabled(el) ? passing("it is disabled") : null;
}

// Whether a click on `hit` reaches `el`. Slotted text is hit as its host.
function reaches(hit, el) {
  if (!hit) return false;
  if (isWithin(hit, el) || closestAcross(hit, (node) => node.localName === "label")?.control === el) return !closestAcross(hit, (node) => node !== el && node.localName === "a" && !isWithin(node, el) && !isWithin(el, node));
  if (hit === el.getRootNode().host) return true;
  // A label in a drawing lets clicks through to the shape under it.
  if (el.ownerSVGElement && hit.ownerSVGElement === el.ownerSVGElement && getComputedStyle(el).pointerEvents === "none") return true;
  // Styled dropdowns and toggles lay their own parts over the input.
  const widget = el.localName === "input" && parentOf(parentOf(el) ?? el);
  return Boolean(widget) && el.getAttribute("role") === "combobox" && widget.clientHeight < 120 && isWithin(hit, widget);
}

const NEAR_THE_MIDDLE = [[0.5, 0.5], [0.1, 0.5], [0.9, 0.5], [0.5, 0.1]];
// A ring or a slice may not cover the middle of its box.
const EIGHTHS = [4, 3, 5, 2, 6, 1, 7].map((n) => n / 8);
const ALL_OVER = EIGHTHS.flatMap((across) => EIGHTHS.map((down) => [across, down]));

function pointOn(el) {
  let cover = null;
  // A dropdown's own input may be a mere dot.
  const around = el.matches("input[role=combobox]") ? [parentOf(el)] : [];
  for (const surface of [el, ...around, ...(el.labels ?? [])]) {
    for (const block of [null, "center"]) {
      if (block) surface.scrollIntoView({ block, inline: "nearest", behavior: "instant" });
      for (const box of surface.getClientRects()) {
        for (const [across, down] of el.ownerSVGElement ? ALL_OVER : box.width && box.height ? NEAR_THE_MIDDLE : []) {
          const [x, y] = [box.left + box.width * across, box.top + box.height * down];
          const hit = deepElementAt(x, y);
          const inner = hit && closestAcross(hit, (node) => node === el || roleOf(node));
          // A row's middle may be its Delete button.
          const onOtherControl = inner && inner !== el && isWithin(inner, el) && aimed.holdsControls;
          if (reaches(hit, el) && !onOtherControl) return { x, y, surface };
          cover ??= block && hit;
        }
      }
    }
  }
  if (!cover) return passing("it isn't visible");
  const layer = closestAcross(cover, (node) => getComputedStyle(node).position === "fixed") ?? cover;
  return passing(`it is covered by <${layer.localName}> "${clip(tidy(layer.innerText), 80)}"`);
}

let guard = null;
let strayed = false;
let slipped = false;

// The page can move between measuring and clicking; such a click must not land on something else.
for (const type of ["pointerdown", "mousedown", "pointerup", "mouseup", "click"]) {
  addEventListener(type, (event) => {
    if (!guard || !event.isTrusted) return;
    if (type === "pointerdown") strayed = !reaches(deepElementAt(event.clientX, event.clientY), guard);
    // One that moves itself in the document on each hover loses the press to its container.
    const missed = guard.isConnected && event.target !== guard && event.target.contains?.(guard) && guard.getRootNode() === document;
    if (type === "mousedown") slipped = missed && guard.contains(deepElementAt(event.clientX, event.clientY));
    if (strayed) (event.preventDefault(), event.stopImmediatePropagation());
    else if (slipped && missed && !type.startsWith("pointer")) (event.stopImmediatePropagation(), guard.dispatchEvent(new MouseEvent(type, event)));
  }, true);
}

async function point() {
  const { el } = aimed;
  for (let frames = 0; frames < 40 && isAnimating(); frames++) {
    const before = JSON.stringify(el.getBoundingClientRect());
    await nextFrame();
    if (before === JSON.stringify(el.getBoundingClientRect())) break;
  }
  const found = unusable(el) ?? pointOn(el);
  if (found.problem) return found;
  [guard, strayed, slipped, aimed.surface] = [el, false, false, found.surface];
  const box = found.surface.getBoundingClientRect();
  return { x: found.x, y: found.y, within: { x: found.x - box.left - found.surface.clientLeft, y: found.y - box.top - found.surface.clientTop } };
}

function endClick() {
  guard = null;
  return { strayed };
}

const SET_WHOLE = new Set(["date", "time", "month", "week", "datetime-local", "range", "color"]);
const NOT_TYPED = new Set(["checkbox", "radio", "file", "button", "submit", "reset", "image"]);

function announceChange(el) {
  el.dispatchEvent(new Event("input", { bubbles: true, composed: true }));
  el.dispatchEvent(new Event("change", { bubbles: true }));
}

// With all of its text selected.
function takeFocus(el) {
  const editor = codeEditorOf(el);
  (editor ?? el).focus();
  if (!(editor ? el.contains(deepFocus()) : deepFocus() === el)) return false;
  if (editor) editor.execCommand(el.CodeMirror ? "selectAll" : "selectall");
  else if (el.isContentEditable) getSelection().selectAllChildren(el);
  else el.select();
  return true;
}

function focusForTyping(text = "") {
  const { el } = aimed;
  const editor = codeEditorOf(el);
  const typable = editor || el.isContentEditable || el.localName === "textarea" || (el.localName === "input" && !NOT_TYPED.has(el.type));
  if (!typable) return { problem: `it is a ${aimed.role}, not a text field` };
  if (el.readOnly) return { problem: "it is read-only; try select or date, or click it" };
  const blocked = unusable(el);
  if (blocked) return blocked;
  aimed.before ??= valueOf(el);
  besideTyping = new WeakSet(aimed.neighbours?.map((control) => control.el));
  el.scrollIntoViewIfNeeded(true);
  if (!takeFocus(el)) return passing("it doesn't take the focus; a dialog may be in the way");
  if (editor) return { whole: false, hearsKeys: false, split: false }; // as a key, a bracket would bring its mate
  const hearsKeys = closestAcross(el, (node) => node.onkeydown || node.onkeyup || listeners.get(node)?.has("key")) || listeners.get(document)?.has("key");
  return { whole: SET_WHOLE.has(el.type), hearsKeys: Boolean(hearsKeys), split: /^\w+$/.test(text) && Boolean(splitOver(el, text)) };
}

// Date pickers and sliders have no text to type; Playwright sets them this way too.
function setWhole(text) {
  const { el } = aimed;
  const set = Object.getOwnPropertyDescriptor(HTMLInputElement.prototype, "value").set;
  const before = el.value;
  set.call(el, text);
  if (el.value === text.toLowerCase() || el.value === text) return (announceChange(el), {});
  set.call(el, before);
  const examples = { date: "2031-04-03", time: "14:30", month: "2031-04", week: "2031-W14", "datetime-local": "2031-04-03T14:30", color: "#336699" };
  return { problem: examples[el.type] ? `it takes a value like ${examples[el.type]}` : `it takes a step between ${el.min || 0} and ${el.max || 100}` };
}

async function readBack() {
  await quiet();
  const { el, name } = aimed;
  if (!el.isConnected) return { gone: true };
  typed.set(el, { name, value: valueOf(el), before: aimed.before });
  return { value: valueOf(el), checked: isChecked(el) };
}

const asNumber = (text) => (/^[^\w-]*-?[\d,]*\.?\d+\W*$/.test(text) ? Number(text.replace(/[^\d.-]/g, "")) : NaN);

// Some fields undo an entry only when they lose the focus, or when a later field re-renders them.
// The focus leaves no sooner than it would anyway: that would close suggestions and inline editors.
async function revertedField() {
  const entries = [...typed];
  typed = new Map();
  const focused = deepFocus();
  const leaves = aimed?.role === "button" && (isSubmit(aimed.el) || besideTyping.has(aimed.el));
  if (leaves && entries.some(([el]) => el === focused) && isNativeField(focused)) {
    focused.blur();
    await quiet();
  }
  for (const [el, { name, value, before }] of entries) {
    const now = valueOf(el);
    if (!el.isConnected || !value || now === value || el.getAttribute("role") === "combobox") continue;
    if (!now) return { problem: `the page has emptied "${name}" since it was filled` };
    const otherNumber = Math.abs(asNumber(now) - asNumber(value)) > 0 && words(now).replace(/^0| /g, "") !== words(value).replace(/^0| /g, "");
    if ((now === before && words(now) !== words(value) && asNumber(now) !== asNumber(value)) || otherNumber) {
      return { problem: `the page has changed "${name}" ${isConcealed(el) ? "" : `to "${clip(now, 100)}" `}since it was filled` };
    }
  }
  return {};
}

function matchOption(options, wanted, labelOf) {
  const tests = [
    (option) => labelOf(option) === tidy(wanted),
    (option) => labelOf(option).toLowerCase() === tidy(wanted).toLowerCase(),
    (option) => option.localName === "option" && option.value === wanted,
  ];
  const found = tests.map((test) => options.find(test)).find(Boolean);
  if (found) return { found };
  const labels = options.map(labelOf);
  const alike = labels.filter((label) => words(label).includes(words(wanted)));
  return passing(`it has no option "${wanted}". It offers: ${clip((alike.length ? alike : labels).join("; "), 1500) || "nothing"}`);
}

function selectNative(wanted) {
  const { el } = aimed;
  const blocked = unusable(el);
  if (blocked) return blocked;
  if (wanted.length > 1 && !el.multiple) return { problem: "it takes only one option" };
  const options = [...el.options].filter((option) => !option.disabled);
  const matches = wanted.map((text) => matchOption(options, text, (option) => tidy(option.label)));
  const missing = matches.find((match) => match.problem);
  if (missing) return missing;
  const doubled = matches.find(({ found }) => options.some(({ label, value }) => label === found.label && value !== found.value));
  if (doubled && aimed.isReplayed) return { problem: `several options are called "${tidy(doubled.found.label)}"` };
  el.scrollIntoViewIfNeeded(true);
  el.focus();
  el.selectedIndex = -1;
  for (const { found } of matches) found.selected = true;
  const value = valueOf(el);
  announceChange(el);
  return { value };
}

async function sliderState() {
  await nextFrame();
  const { el } = aimed;
  const number = (name) => parseFloat(el.getAttribute(`aria-value${name}`));
  if (Number.isNaN(number("now"))) return { problem: "it doesn't tell its value; drag it instead" };
  const bound = (name, otherwise) => (Number.isNaN(number(name)) ? otherwise : number(name));
  return unusable(el) ?? { now: number("now"), min: bound("min", -Infinity), max: bound("max", Infinity), vertical: el.ariaOrientation === "vertical" };
}

function scrollAround(to, fromAimed) {
  const scrolls = (el) => el.scrollHeight > el.clientHeight + 4 && /auto|scroll/.test(getComputedStyle(el).overflowY);
  const root = document.scrollingElement;
  const largest = () => [...buildTree().nodes.keys()].filter(scrolls).sort((a, b) => b.clientHeight * b.clientWidth - a.clientHeight * a.clientWidth)[0];
  const box = (fromAimed ? closestAcross(aimed.el, scrolls) : root.scrollHeight > innerHeight + 4 ? root : largest()) ?? root;
  const before = box.scrollTop;
  const step = box.clientHeight * 0.9;
  box.scrollTo({ top: { down: before + step, up: before - step, top: 0, bottom: box.scrollHeight }[to], behavior: "instant" });
  // Scroll events and intersection observers fire with the next frames.
  return nextFrame().then(nextFrame).then(() => ({ moved: box.scrollTop !== before }));
}
