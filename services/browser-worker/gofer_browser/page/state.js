// What a checkpoint keeps of a page: its storage, and what has been entered into it.

async function storage() {
  try {
    const databases = (await indexedDB.databases()).length > 0;
    return JSON.stringify({ local: { ...localStorage }, session: { ...sessionStorage }, databases });
  } catch {
    return null; // blank and sandboxed pages have none
  }
}

function fillStorage({ local, session }) {
  for (const [key, value] of Object.entries(local)) localStorage.setItem(key, value);
  for (const [key, value] of Object.entries(session)) sessionStorage.setItem(key, value);
}

// Secrets and chosen files are never kept: only whether there was one.
function fieldValue({ el, role }) {
  if (TOGGLES.has(role)) return isChecked(el);
  if (isConcealed(el) || el.type === "file") return Boolean(valueOf(el));
  return el.localName === "select" ? [...el.selectedOptions].map((option) => option.value) : valueOf(el);
}

const fieldValues = (page) => page.controls.filter(isField).map((control) => [control.name, fieldValue(control)]);

// Puts saved entries back, as a browser does after a crash.
async function refill(saved) {
  beginAction();
  for (const [index, [name, value]] of saved.entries()) {
    const control = buildTreeIfChanged().controls.filter(isField)[index];
    if (control?.name !== name || JSON.stringify(fieldValue(control)) === JSON.stringify(value)) continue;
    const { el } = control;
    if (!isNativeField(el) || (typeof value === "boolean" && !TOGGLES.has(control.role))) continue;
    if (typeof value === "boolean") el.click();
    else {
      if (Array.isArray(value)) for (const option of el.options) option.selected = value.includes(option.value);
      else Object.getOwnPropertyDescriptor(Object.getPrototypeOf(el), "value").set.call(el, value);
      announceChange(el);
    }
    await quiet();
  }
}

function emptyConcealed() {
  for (const { el } of buildTree().controls.filter(isField)) {
    if (!isConcealed(el) || !isNativeField(el) || !valueOf(el)) continue;
    Object.getOwnPropertyDescriptor(Object.getPrototypeOf(el), "value").set.call(el, "");
    el.dispatchEvent(new Event("input", { bubbles: true }));
  }
}

let lastTree = null;

function buildTreeIfChanged() {
  if (lastTree?.at !== mutations) lastTree = { at: mutations, page: buildTree() };
  return lastTree.page;
}
