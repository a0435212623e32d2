// One pass over the DOM gives the tree of what a person can see. All else works on this tree.
//
// A node is a string, or {el, kids, block}; a control also has `role` and `name`.

const { ELEMENT_NODE, TEXT_NODE } = Node;
const SKIPPED = new Set(["script", "style", "template", "noscript", "head", "datalist", "option", "title", "desc", "defs"]);
const WHOLE = new Set(["option", "radio", "checkbox", "switch", "menuitem"]); // their parts are no controls
const TABLE_ROLES = new Set(["grid", "table", "treegrid"]);
const PICTURES = new Set(["embed", "object"]);

function childrenOf(el) {
  if (el.localName === "slot") {
    const assigned = el.assignedNodes();
    return assigned.length ? assigned : el.childNodes;
  }
  if (el.localName === "details" && !el.open) return el.querySelectorAll(":scope>summary");
  const kids = []; // iterating `childNodes` takes several times as long
  for (let kid = (shadowOf(el) ?? el).firstChild; kid; kid = kid.nextSibling) kids.push(kid);
  return kids;
}

// Moved off the page or clipped to nothing: honeypots, skip links and text meant only for robots.
function isOutOfSight(el, style) {
  const positioned = style.position !== "static";
  const clips = style.overflow !== "visible";
  if (!positioned && !clips) return false;
  if (el === document.body || style.display === "contents" || style.display === "inline") return false;
  const box = el.getBoundingClientRect();
  if (clips && !isNativeField(el) && (box.width <= 1 || box.height <= 1)) return !hasEscapingChild(el);
  if (!positioned) return false;
  if (style.clip === "rect(0px, 0px, 0px, 0px)" && el.localName !== "input") return true;
  return (parseFloat(style.left) < -500 && box.right < 0) || (parseFloat(style.top) < -500 && box.bottom + scrollY < 0);
}

const hasEscapingChild = (el) => [...el.children].some((kid) => getComputedStyle(kid).position === "fixed");

// Sites hide these inputs and style something else in their place.
const standsBehindAnother = (el) =>
  el.localName === "input" &&
  (el.type === "file" || (TOGGLES.has(el.type) && [...el.labels].some((label) => label.checkVisibility())));

const keepsLines = ({ el }) => getComputedStyle(el).whiteSpaceCollapse !== "collapse";

function textOf(node) {
  if (typeof node === "string") return node;
  node.text ??= node.kids.map(textOf).join("");
  return node.block || node.role ? ` ${node.text} ` : node.text;
}

function buildTree() {
  const page = { controls: [], errors: [], tables: [], pictures: 0, nodes: new Map() };

  function visit(el, parent, around) {
    const tag = el.localName;
    if (SKIPPED.has(tag)) return null;
    const style = getComputedStyle(el);
    const display = style.display;
    const gone = display === "none" || isOutOfSight(el, style) || isBait(el, style);
    const shown = !gone && style.visibility === "visible";
    const standsIn = !shown && standsBehindAnother(el);
    if (gone && !standsIn) return null;

    const node = { el, parent, kids: [], block: tag === "br" || !(display.startsWith("inline") || display === "contents") };
    page.nodes.set(el, node);
    const role = shown || standsIn ? (roleOf(el) ?? drawnRole(el, around)) : null;
    const cursor = style.cursor; // each read of a style is worked out anew
    const pointer = cursor === "pointer";
    const grabs = cursor !== "auto" && DRAG_CURSOR.test(cursor);
    const drawing = role === "drawing" ? { listsShapes: listsShapes(el), box: el.getBoundingClientRect() } : around.drawing;
    const faded = around.faded || (style.opacity === "0" && !el.getAnimations().length);
    const firstControl = page.controls.length;

    if ((role === "canvas" && !isIdleCanvas(el, style)) || (role === "drawing" && inView(el))) page.pictures++;
    const colour = shown && !role && swatchColour(el, style);
    if (colour && inView(el)) page.pictures++;

    if (tag === "iframe" || tag === "frame") node.note = shown ? `(frame "${frameName(el)}")` : "";
    else if (PICTURES.has(tag) && shown && el.clientWidth * el.clientHeight > 40000) {
      page.pictures++;
      node.note = `(${tag})`;
    } else if (tag === "img") node.kids = shown && el.alt ? [` ${el.alt} `] : [];
    else if (!isNativeField(el) && role !== "textbox") {
      const fontSize = style.fontSize;
      const legible = shown && !faded && fontSize !== "0px";
      const inside = { pointer: pointer || WHOLE.has(role), grabs, drawing, faded, fontSize };
      // Raised or smaller digits are cents or a footnote, not more digits of the same number.
      const setApart = display === "inline" && (style.verticalAlign !== "baseline" || fontSize !== around.fontSize);
      const spaced = display === "inline-block" || display === "inline-flex" || setApart;
      if (spaced) node.kids.push(" ");
      for (const child of childrenOf(el)) {
        const type = child.nodeType;
        if (type === TEXT_NODE && legible) node.kids.push(child.data);
        const kid = type === ELEMENT_NODE && visit(child, node, inside);
        if (kid) node.kids.push(kid);
      }
      if (spaced) node.kids.push(" ");
    }

    node.holdsControls = page.controls.length > firstControl;
    if (!role && shown && hearsPointer(el)) addItems(page, node);
    const draggable = !role && shown && ((grabs && !around.grabs) || el.getAttribute("draggable") === "true" || DRAG_CLASS.test(el.className));
    const clickable = !role && shown && isClickable(node, pointer && !around.pointer);
    if (role || draggable || clickable) addControl(page, node, role ?? (draggable ? "draggable" : "clickable"));
    if (colour && !node.role) node.note = `(colour ${colour})`;
    if (tag === "table" || TABLE_ROLES.has(el.getAttribute("role"))) page.tables.push(node);
    if (shown && !node.role && !node.holdsControls && showsError(el) && !el.closest("td,pre,code")) {
      const text = tidy(textOf(node));
      if (text && text.length <= 300) page.errors.push(text);
    }
    return node;
  }

  const top = document.body ?? document.documentElement;
  page.root = (top && visit(top, null, {})) || { el: top, kids: [] };
  return page;
}

let lastWalk = null;

function remembered(page, isSnapshot = false) {
  lastWalk = { page, isSnapshot, mutations, href: location.href, at: performance.now() };
  return page;
}

// The page as it was walked a moment ago, if it hasn't changed. Each walk is handed on once.
function recentTree() {
  const last = lastWalk;
  lastWalk = null;
  const holds = last?.mutations === mutations && last.href === location.href && performance.now() - last.at < 50;
  return holds ? last.page : buildTree();
}

const isDropZone = (node) =>
  Boolean(node.el.ondrop || hears(node.el, "drop")) && !node.holdsControls && /\b(drop|drag)\b/i.test(textOf(node).slice(0, 120));

function isClickable(node, startsPointer) {
  const { el } = node;
  if (el === document.body || (el.localName === "label" && el.control)) return false;
  if (startsPointer) return true;
  if (el.localName === "label") return false;
  if (isDropZone(node)) return true;
  // A listener on a container usually serves what is inside it.
  return hearsPointer(el) && !node.holdsControls && tidy(textOf(node)).length <= 120;
}

// A list that listens on behalf of its items, to sort them or to pick one.
function addItems(page, list) {
  const items = list.kids.filter((kid) => kid.el);
  const sorts = hears(list.el, "drop");
  const kind = ({ el }) => el.localName === "li" || (el.classList[0] ?? (sorts && el.localName));
  if (items.length < (sorts ? 1 : 2) || list.el === document.body || list.el.ownerSVGElement) return;
  if (!items.every((item) => kind(item) && kind(item) === kind(items[0]))) return;
  if (!list.el.matches("ul,ol") && getComputedStyle(list.el).cursor === "pointer") return;
  for (const item of items) {
    const length = tidy(textOf(item)).length;
    if (!item.role && !item.holdsControls && length && length <= 120) addControl(page, item, sorts ? "draggable" : "clickable");
    list.holdsControls ||= Boolean(item.role);
  }
}

function addControl(page, node, role) {
  const { el } = node;
  const content = tidy(textOf(node));
  if (node.holdsControls && role === "clickable" && !textOutsideControls(node).trim()) return;
  if (role === "clickable" && !content && !(el.getBoundingClientRect().width && el.getBoundingClientRect().height)) return;
  node.role = role;
  node.content = node.holdsControls ? "" : content;
  const onGuess = () => inView(el) && page.pictures++;
  if (role === "shape") node.name = shapeName(el, content);
  else if (PLACED.has(role)) node.name = drawingName(el, role);
  else node.name = isField(node) ? fieldName(el, role) : contentName(el, node.holdsControls ? clip(content, 40) : content, onGuess);
  if (el.getAttribute("aria-invalid") === "true") page.errors.push(`"${node.name}" is marked invalid`);
  page.controls.push(node);
}

const textOutsideControls = (node) =>
  node.kids.map((kid) => (typeof kid === "string" ? kid : kid.role ? "" : textOutsideControls(kid))).join("");

const frameName = (el) =>
  clip(tidy(el.title || el.name || el.id || (el.getAttribute("src") ?? "").split(/[?#]/)[0].split("/").pop()), 60);

const isRow = (node) => node.el.localName === "tr" || node.el.getAttribute("role") === "row";

function descendants(node, test, found = []) {
  for (const kid of node.kids) {
    if (typeof kid === "string") continue;
    if (test(kid)) found.push(kid);
    else descendants(kid, test, found);
  }
  return found;
}

const cellsOf = (row) =>
  descendants(row, ({ el }) => el.matches("td,th,[role=cell],[role=gridcell],[role=columnheader],[role=rowheader]"));
