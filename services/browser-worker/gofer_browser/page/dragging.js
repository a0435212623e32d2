// Where a dragged element is to go, and where it has landed.

// The innermost elements that show just this text, or else the controls of this name.
function showing(page, text) {
  const nodes = [...page.nodes.values()].filter((node) => !isWithin(node.el, aimed.el));
  const exact = nodes.filter((node) => textOf(node).length < 400 && sameText(tidy(textOf(node)), tidy(text)));
  const found = exact.filter((node) => !exact.some((other) => other.parent === node));
  return found.length ? found : nodes.filter((node) => sameText(node.name ?? declaredName(node.el), tidy(text)));
}

let destination = null;

function chooseDestination(ref, text) {
  const page = buildTree();
  const found = ref ? [byRef(page, ref, documentId).control].filter(Boolean) : showing(page, text);
  if (found.length !== 1) return passing(found.length ? `${found.length} elements show "${text}"` : "its destination isn't on the page");
  let node = found[0];
  while (node && !node.role) node = node.parent;
  destination = (node ?? found[0]).el;
  // A heading stands for the column or zone that takes the drop.
  const home = aimed.el.parentElement;
  const likeHome = (el) => el.localName === home?.localName && el.className === home.className && hearsPointer(el);
  const takesDrops = (el) => el.ondrop || el.ondragover || hears(el, "drop") || likeHome(el);
  for (let el = destination, up = 0; !node && el && up < 3 && !el.contains(aimed.el); el = el.parentElement, up++) {
    const zones = [el, ...el.children].filter(takesDrops);
    if (zones.length !== 1) continue;
    destination = zones[0];
    break;
  }
  beginTrip();
  return {};
}

let trip = null; // how things stood before anything moved

const isAlike = (a, b) => a.localName === b.localName && (a.matches("li,tr") || a.classList[0] === b.classList[0]);
const isLifted = (el) => /absolute|fixed/.test(getComputedStyle(el).position);
const pageText = () => visibleText(buildTree());

// `item` and `mate` hold the dragged element and the destination, and stand in one `list`.
function beginTrip() {
  const { el } = aimed;
  const list = closestAcross(el.parentElement, (node) => node.contains(destination));
  const items = [...(list?.children ?? [])];
  const [item, mate] = [el, destination].map((inner) => items.find((kid) => kid.contains(inner)));
  const sorts = Boolean(item && mate && item !== mate && item instanceof HTMLElement && isAlike(item, mate) && !isLifted(mate));
  const texts = new Map([el, destination, ...items].map((each) => [each, each.textContent]));
  trip = { list, items, item, mate, sorts, texts, home: el.parentElement, shown: pageText() };
}

// In its own list, an item takes another's place only once it is past that one's middle.
function dropPoint() {
  destination.scrollIntoViewIfNeeded?.(false);
  trip.box = trip.mate?.getBoundingClientRect();
  const box = destination.getBoundingClientRect();
  const [[x, y], [fromX, fromY]] = [box, aimed.el.getBoundingClientRect()].map(centreOf);
  const areMates = trip.sorts && trip.item === aimed.el && trip.mate === destination;
  const past = (to, from, size) => (areMates && Math.abs(to - from) > 2 ? to + Math.sign(to - from) * size * 0.2 : to);
  return { x: past(x, fromX, box.width), y: past(y, fromY, box.height) };
}

// Where the list would put the item if it were dropped now. Null if the list doesn't show that.
function previewedPlace() {
  const { list, items, item } = trip;
  const kids = [...list.children];
  const placeholder = kids.find((kid) => !items.includes(kid) && !isLifted(kid));
  if (placeholder) return kids.filter((kid) => kid !== item).indexOf(placeholder);
  return [-1, items.indexOf(item)].includes(kids.indexOf(item)) ? null : kids.indexOf(item);
}

// In a grid, the way that the pointer came decides between before and after. If the item would
// land in another place than the destination's: a path across that place which corrects it.
function dropCorrection() {
  const now = trip.sorts ? previewedPlace() : null;
  const wanted = trip.items.indexOf(trip.mate);
  if (now === null || now === wanted) return { path: [] };
  const { width, height } = trip.box;
  const [x, y] = centreOf(trip.box);
  const onward = Math.sign(wanted - now) * 0.2;
  return { path: [-onward, onward].map((by) => [x + by * width, y + by * height]) };
}

// The element or, if the page has drawn its list anew, the one that stands for it.
function redrawn(el) {
  if (el.isConnected) return el;
  const twins = [...document.querySelectorAll(el.localName)].filter((each) => each.textContent === trip.texts.get(el));
  return twins.length === 1 ? twins[0] : null;
}

const matesOf = (el, kids = el.parentElement.children) => [...kids].filter((kid) => kid.localName === el.localName);

function whereItStands(el) {
  const mates = matesOf(el);
  const at = mates.indexOf(el);
  const after = at ? `, after "${clip(tidy(mates[at - 1].textContent), 60)}"` : "";
  return `number ${at + 1} of ${mates.length}${after}`;
}

// After the drop. A drop may also use the item up or copy it, which is no fault.
function landing() {
  if (!trip) return {}; // the drop has loaded another page
  const [el, goal] = [aimed.el, destination].map(redrawn);
  if (!(el && goal) || goal.contains(el)) return {};
  const item = trip.sorts ? redrawn(trip.item) : null;
  if (item?.contains(el) && (item === el || item.textContent === trip.texts.get(trip.item))) {
    const before = matesOf(trip.item, trip.items);
    const now = matesOf(item).indexOf(item);
    const wanted = before.indexOf(trip.mate);
    const stays = item.parentElement === redrawn(trip.mate)?.parentElement;
    if (stays && now === wanted) return {};
    if (!stays) return passing("it landed in another list");
    if (now !== before.indexOf(trip.item)) return passing(`it landed as ${whereItStands(item)}, not as number ${wanted + 1}`);
  } else if (el.parentElement !== trip.home && trip.home?.isConnected) {
    const around = closestAcross(el, (node) => node.contains(goal));
    if (around?.contains(trip.home) && !goal.parentElement.isSameNode(el.parentElement)) return passing("it landed in another list");
    const mates = matesOf(el);
    const isApart = mates.includes(goal) && Math.abs(mates.indexOf(goal) - mates.indexOf(el)) > 1;
    return isApart ? passing(`it landed as ${whereItStands(el)}, not beside its destination`) : {};
  }
  const [x, y] = centreOf(el.getBoundingClientRect());
  const box = goal.getBoundingClientRect();
  const liesOnIt = x >= box.left && x <= box.right && y >= box.top && y <= box.bottom;
  return liesOnIt ? {} : { missed: true, inList: trip.sorts, unchanged: pageText() === trip.shown };
}

// For a drag by an offset, which has no destination to check.
const placeInList = () => ({ place: aimed?.el.isConnected && matesOf(aimed.el).length > 1 ? whereItStands(aimed.el) : "" });
