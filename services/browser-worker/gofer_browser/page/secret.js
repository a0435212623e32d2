// Typing a secret, and a value that is split over several boxes.
// `execCommand` writes only to this document, so another frame that takes the focus gets nothing.

const NARROW_PX = 90;

function conceal(el) {
  concealed.add(el);
  el.style.setProperty("-webkit-text-security", "disc", "important");
}

const boxesIn = (group) => [...group.querySelectorAll("input")].filter((el) => el.type !== "hidden" && !NOT_TYPED.has(el.type) && el.checkVisibility());

// The boxes from `el` on that `text` fills, or null. Only digits go in longer pieces.
function splitOver(el, text) {
  const [length, digits] = [text.length, /^\d+$/.test(text)];
  if (el.localName !== "input" || el.maxLength >= length || length < 4) return null;
  for (let group = el.parentElement, up = 0; group && up < 5; group = group.parentElement, up++) {
    const all = boxesIn(group);
    const first = all.indexOf(el);
    const oneEach = all.length === length && length <= 10 && all.every((box) => box.offsetWidth < NARROW_PX && Math.abs(box.offsetTop - el.offsetTop) < 8);
    const sizes = [];
    let left = length;
    for (const box of all.slice(first)) {
      const size = oneEach && first === 0 && (!box.labels.length || box.maxLength === 1 || /\d/.test(box.labels[0].textContent)) ? 1 : box.maxLength;
      if (left <= 0 || size < 1 || size > (digits ? 6 : 1)) break;
      sizes.push(size);
      left -= size;
    }
    if (sizes.length > 1 && (left === 0 || (left === -1 && length === 15))) return { group, first, sizes };
  }
  return null;
}

function strike(el, key) {
  const keyCode = key.toUpperCase().charCodeAt(0);
  const code = /\d/.test(key) ? `Digit${key}` : `Key${key.toUpperCase()}`;
  const common = { bubbles: true, composed: true, cancelable: true };
  const send = (type, more) => (deepFocus() ?? el).dispatchEvent(new KeyboardEvent(type, { ...common, key, code, keyCode, ...more }));
  const typed = { keyCode: key.charCodeAt(0), charCode: key.charCodeAt(0) };
  if (send("keydown") && send("keypress", typed) && el.dispatchEvent(new InputEvent("beforeinput", { ...common, inputType: "insertText", data: key }))) {
    document.execCommand("insertText", false, key);
  }
  send("keyup");
}

// Each box is looked up and focused afresh: the page may move the focus, or draw the boxes anew.
async function typeSplit({ group, first, sizes }, text, secret) {
  const box = (at) => boxesIn(group)[first + at];
  if (secret) sizes.forEach((_, at) => conceal(box(at)));
  // Left as they are, the boxes would look complete, and submit, after the first new character.
  for (let at = sizes.length - 1; at >= 0; at--) {
    if (box(at)?.value && takeFocus(box(at))) (document.execCommand("delete"), await nextTask());
  }
  let from = 0;
  for (const [at, size] of sizes.entries()) {
    const piece = text.slice(from, (from += size));
    for (let frames = 0; !(box(at) && takeFocus(box(at))); frames++) {
      if (frames > 20) return { problem: `box ${at + 1} doesn't take the focus` };
      await nextFrame();
    }
    const el = box(at);
    if (secret) conceal(el);
    for (const key of piece) strike(el, key);
    // The last character may submit the code, and empty or remove the boxes.
    const holds = (field) => field?.value.toLowerCase() === piece.toLowerCase();
    if (from >= text.length && holds(el)) break;
    await nextTask();
    if (box(at) && !holds(box(at))) return { problem: `box ${at + 1} didn't keep its part` };
    if (secret && box(at)) conceal(box(at));
  }
  return { split: true };
}

// `way` is "secret", "keys" (a secret for a mask that rejects pasted text) or "split" (no secret).
async function typeInPage(el, text, way) {
  if (el !== aimed?.el || !el.isConnected) return { problem: "the page changed before this action" };
  const split = splitOver(el, text);
  if (split || way === "split") return split ? typeSplit(split, text, way !== "split") : {};
  if (codeEditorOf(el)) return { problem: "a code editor can't hide a secret" };
  if (!takeFocus(el)) return { problem: "it lost the focus" };
  conceal(el);
  if (way === "secret") {
    document.execCommand("insertText", false, text);
    el.dispatchEvent(new KeyboardEvent("keyup", { bubbles: true, composed: true }));
    return {};
  }
  document.execCommand("delete");
  for (const key of text) {
    await nextTask();
    if (deepFocus() !== el) return { problem: "it lost the focus" };
    strike(el, key);
  }
  return {};
}
