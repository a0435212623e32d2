// What text can't carry: canvases, SVG drawings, colours. And where to point at them.

const SHAPES = new Set(["circle", "ellipse", "rect", "line", "polygon", "polyline", "path", "text", "image", "use"]);
const DRAG_CURSOR = /^(move|grab|all-scroll|\w+-resize)$/;
const DRAG_CLASS = /draggable|(drag|sortable)-handle/;
const PLACED = new Set(["canvas", "drawing", "shape"]);
const MAX_SHAPES = 50;
const MAX_PIXELS_READ = 1_000_000;
const WIDE_PX = 250; // a wider one may be there to be drawn on
const ICON_PX = 48;

const hears = (el, kind) => Boolean(listeners.get(el)?.has(kind));
const hearsPointer = (el) => Boolean(el?.onclick || el?.onmousedown || el?.onpointerdown) || hears(el, "pointer");

function inView(el) {
  const box = el.getBoundingClientRect();
  return box.width > 0 && box.bottom > 0 && box.top < innerHeight && box.right > 0 && box.left < innerWidth;
}

// An SVG that is neither an icon, a logo nor decoration.
function isDrawing(el) {
  const box = el.getBoundingClientRect();
  if (el.ownerSVGElement || box.width <= ICON_PX || box.height <= ICON_PX) return false;
  return !el.closest("a,button,header,nav,footer,[aria-hidden=true],[role=presentation]");
}

const notFlat = new WeakSet(); // canvases whose pixels can't be read back, such as WebGL's

wrap(HTMLCanvasElement.prototype, "getContext", (get, canvas, args) => {
  if (args[0] !== "2d") notFlat.add(canvas);
  return Reflect.apply(get, canvas, args);
});

// Pages keep empty canvases for effects. A picture of one shows nothing.
function isIdleCanvas(el, style) {
  const mayBePad = el.clientWidth > WIDE_PX && style.pointerEvents !== "none";
  if (mayBePad || notFlat.has(el) || hearsPointer(el) || el.width * el.height > MAX_PIXELS_READ) return false;
  try {
    const copy = new OffscreenCanvas(el.width, el.height).getContext("2d", { willReadFrequently: true });
    copy.drawImage(el, 0, 0);
    return !new Uint32Array(copy.getImageData(0, 0, el.width, el.height).data.buffer).some(Boolean);
  } catch {
    return false; // it holds another site's picture
  }
}

function drawnRole(el, around) {
  if (el.localName === "canvas") return el.clientWidth > 16 && el.clientHeight > 16 ? "canvas" : null;
  if (el.localName === "svg") return isDrawing(el) ? "drawing" : null;
  if (!around.drawing || !SHAPES.has(el.localName)) return null;
  const box = el.getBoundingClientRect();
  const frame = around.drawing.box;
  const inside = box.right >= frame.left && box.left <= frame.right && box.bottom >= frame.top && box.top <= frame.bottom;
  return inside && box.width + box.height > 0 && (around.drawing.listsShapes || hearsPointer(el)) ? "shape" : null;
}

// In a small drawing that takes input, any shape may be the thing to point at.
function listsShapes(svg) {
  const shapes = [...svg.querySelectorAll([...SHAPES].join())];
  return shapes.length <= MAX_SHAPES && [svg, svg.parentElement, ...shapes].some(hearsPointer);
}

function colourOf(css) {
  const [red, green, blue, alpha] = css.match(/[\d.]+/g)?.map(Number) ?? [];
  if (!css.startsWith("rgb") || alpha === 0) return "";
  return "#" + [red, green, blue].map((part) => part.toString(16).padStart(2, "0")).join("");
}

function paintOf(el) {
  const style = getComputedStyle(el);
  const written = el.getAttribute("fill") ?? "";
  const colours = el.localName === "line" ? [style.stroke] : [style.fill, style.stroke];
  return /^(?!none$)[a-z]+$/.test(written) ? written : (colours.map(colourOf).find(Boolean) ?? "");
}

const shapeName = (el, content) =>
  declaredName(el) || content || tidy(el.querySelector("title")?.textContent) || tidy(`${paintOf(el)} ${el.localName}`);

function drawingName(el, role) {
  const beside = textBeside(el, "previousSibling");
  return declaredName(el) || (beside.length <= 30 && beside) || el.id || role;
}

// An empty box whose colour the page has set for it alone.
function swatchColour(el, style) {
  if (el.firstChild || !(el.style?.backgroundColor || el.style?.background)) return "";
  const [short, long] = [el.offsetWidth, el.offsetHeight].sort((a, b) => a - b);
  return short >= 8 && long <= 4 * short && long <= 200 ? colourOf(style.backgroundColor) : "";
}

function placeOf({ el, role }) {
  if (!PLACED.has(role) && !(role === "draggable" && getComputedStyle(el).position !== "static")) return "";
  const box = el.getBoundingClientRect();
  const pair = (...numbers) => numbers.map(Math.round);
  const size = `size ${pair(box.width, box.height).join("x")} ${el.localName === "text" ? paintOf(el) : ""}`;
  if (window !== window.top) return size; // a frame doesn't know where it is in the picture
  const whole = role === "canvas" || role === "drawing";
  return whole ? `corner ${pair(box.left, box.top)} ${size}` : `centre ${pair(...centreOf(box))} ${size}`;
}

const centreOf = (box) => [box.left + box.width / 2, box.top + box.height / 2];

function aimedBox() {
  const blocked = unusable(aimed.el);
  if (blocked) return blocked;
  aimed.el.scrollIntoViewIfNeeded?.(true);
  return aimed.el.getBoundingClientRect().toJSON();
}

function byPoint(page, [x, y]) {
  return { control: page.nodes.get(closestAcross(deepElementAt(x, y), (el) => page.nodes.get(el)?.role)) };
}
