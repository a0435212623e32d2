// Where a list goes on: by scrolling, by "load more" or on other pages. And how long it says it is.

const WAY_NAMES = {
  next: /^(go to )?(the )?(next|older|weiter|nächste|suivante?|siguiente|successiva|avanti|volgende|próxima|seguinte)\b|^[›>→❯]$|^(chevron|arrow|angle)-right$/i,
  previous: /^(go to )?(the )?(prev|previous|newer|vorherige|précédente?|anterior|precedente|vorige)\b|^[‹<←❮]$|^(chevron|arrow|angle)-left$/i,
  more: /^(load|show|view|see) (\d+ )?(more|older)\b|^more( results| items)?$|^(mehr|meer) (laden|anzeigen)|^(charger|afficher|voir) plus|^(cargar|ver|mostrar|carregar) m(ás|ais)/i,
};
const PAGER = /pagin|pager|paging/i;
const PAGE_IN_ADDRESS = /[?&/$_](p|pg|page\w*|offset|start|skip|cursor|after|before)[=/$-]/i;
const COUNT = String.raw`(\d{1,3}(?:[,.' ]\d{3})+|\d+)`;
const OF = String.raw`\s*(?:of|out of|von|sur|de|di|van)\s*`;
const RANGE = new RegExp(String.raw`(?<![\d/.-])${COUNT}\s*(?:[-–—]|to|bis|à|a)\s*${COUNT}${OF}${COUNT}(?![\d+])`, "i");
const TOTAL = new RegExp(String.raw`^(?:showing|displaying) \d+${OF}${COUNT}(?![\d+])|^${COUNT} (?:results|entries|records|rows)(?: found| in total)?\.?$`, "im");
const PAGE_OF = new RegExp(String.raw`\b(?:page|seite|página|pagina) (\d+)(?:${OF}| ?/ ?)(\d+)`, "i");

const wholeNumber = (text) => Number(text.replace(/\D/g, ""));
const isOff = ({ el }) => isDisabled(el) || [el, el.parentElement].some((each) => /disabled/.test(each?.getAttribute("class") ?? ""));

// What stands around a list, up to its neighbours: there its pager and its count are.
function regionOf(list, others) {
  const hasOther = (node) => others.some((other) => holds(node, other.holder));
  let top = list.holder;
  while (top.parent && !hasOther(top.parent)) top = top.parent;
  if (!top.parent) return [top];
  const kids = top.parent.kids;
  const [at, taken] = [kids.indexOf(top), kids.map((kid) => Boolean(kid.el) && kid !== top && hasOther(kid))];
  const end = taken.indexOf(true, at);
  return kids.slice(taken.slice(0, at).includes(true) ? at : 0, end < 0 ? undefined : end);
}

// The text and the controls that may be about this list.
function surroundings(page, list, lists) {
  const apart = (a, b) => !holds(a.holder, b.holder) && !holds(b.holder, a.holder);
  const isData = (each) => each.headings?.length || (each.rich && each.rows.length > 2 && each.score > list.score / 10);
  const rivals = lists.filter((each) => isData(each) && apart(each, list)).slice(0, 10);
  const own = new Set(regionOf(list, rivals));
  const theirs = rivals.flatMap((rival) => regionOf(rival, [list, ...rivals].filter((each) => apart(each, rival))));
  const skipped = new Set([...theirs.filter((node) => !own.has(node)), ...list.rows.map(({ node }) => node)]);
  const [nodes, texts] = [[], []];
  (function walk(node) {
    if (skipped.has(node)) return;
    if (!node.el) return texts.push(node.replace(/\s+/g, " "));
    nodes.push(node);
    texts.push(node.block ? "\n" : node.role ? " " : "");
    node.kids.forEach(walk);
    texts.push(node.block ? "\n" : node.role ? " " : "");
  })(page.root);
  const lines = texts.join("").split("\n").map(tidy).filter(Boolean);
  return { nodes, lines, controls: nodes.filter((node) => node.role && !isField(node)) };
}

// A row of page numbers, and which of them is shown.
function pageNumbers(controls) {
  const numbered = controls.filter((control) => /^\d+$/.test(control.content));
  for (const first of numbered) {
    let row = first.parent;
    while (row && fragmentsOf(row).length < 2) row = row.parent;
    const shown = row ? fragmentsOf(row).flatMap((text) => text.match(/\d+/g) ?? []).map(Number) : [];
    if (shown.length < 2 || cellText(row).length > 150 || !shown.some((number, index) => shown[index + 1] === number + 1)) continue;
    const links = numbered.filter((control) => holds(row, control));
    const marked = (el) => el.matches("[aria-current]:not([aria-current=false])") || /active|current|selected/.test(el.getAttribute("class") ?? "");
    const current = links.find(({ el }) => marked(el) || marked(el.parentElement) || isDisabled(el) || (el.href === location.href && el.getAttribute("href") !== "#"));
    const bare = shown.filter((number) => !links.some(({ content }) => Number(content) === number));
    return { row, links, current: current ? Number(current.content) : bare.length === 1 ? bare[0] : 0 };
  }
  return null;
}

// A wizard has a "Next" too, and so has one invoice among many: a pager needs a further sign.
function turnsPages(control, numbers) {
  const { el, name } = control;
  if (/\bpage\b/i.test(name) || PAGE_IN_ADDRESS.test(el.getAttribute("href") ?? "") || (numbers && holds(numbers.row.parent, control))) return true;
  for (let node = control, up = 0; node && up < 4 && cellText(node).length < 250; node = node.parent, up++) {
    if (PAGER.test(["class", "id", "aria-label"].map((each) => node.el.getAttribute(each)).join())) return true;
    if ([RANGE, PAGE_OF].some((pattern) => pattern.test(cellText(node)))) return true;
  }
  return false;
}

// In any language: a link to this same address, but with a higher page or offset.
function leadsOn({ el }) {
  if (typeof el.href !== "string" || !URL.canParse(el.href)) return false;
  const [to, here] = [new URL(el.href), new URL(location.href)];
  const isHigher = ([name, value]) => PAGE_IN_ADDRESS.test(`?${name}=`) && !/size/i.test(name) && Number(value) > Number(here.searchParams.get(name) ?? 1);
  return to.pathname === here.pathname && [...to.searchParams].some(isHigher);
}

function waysOn({ controls }, { named, turned }, counted) {
  const numbers = pageNumbers(controls);
  const sends = ({ el }) => isSubmit(el) && el.form.getAttribute("method")?.toLowerCase() === "post" && !/pag/i.test(el.name + el.getAttribute("formaction"));
  const ways = {};
  for (const [way, pattern] of Object.entries(WAY_NAMES)) {
    const fits = ({ el, name }) => pattern.test(name.replace(/^[«‹<←\s]+(?=\w)/, "")) || el.rel === way.replace("ious", "");
    let found = controls.filter(fits);
    if (!found.length && way !== "more") found = controls.filter(({ name }) => name === (way === "next" ? "»" : "«") && !numbers);
    if (way === "more") found = found.filter(({ el }) => !el.closest(CHROME) && !el.matches("[aria-haspopup],[aria-expanded]"));
    const sure = found.filter((control) => !sends(control) && (way === "more" || counted || turnsPages(control, numbers)));
    ways[way] = sure.find((control) => !isOff(control) && turnsPages(control, numbers)) ?? (sure.some(isOff) ? null : sure[0]);
    if (way === "next" && !sure.length) ways.doubt = found.find((control) => !isOff(control));
    if (way === "more" && sure.some(isOff)) ways.waits = true;
  }
  const numbered = (number) => numbers?.links.find((control) => Number(control.content) === number && !sends(control));
  if (numbers?.current > 1) ways.previous = numbered(1) ?? ways.previous;
  if (numbers?.current === 1) ways.previous = null;
  if (numbers && turnsPages(numbers.links[0], null)) ways.next ??= numbered((numbers.current || turned + 1) + 1);
  else if (!ways.next) ways.doubt ??= numbered((numbers?.current || turned + 1) + 1);
  if (!ways.next && !ways.more) ways.doubt ??= controls.find((control) => !isOff(control) && leadsOn(control));
  if (named) {
    const chosen = controls.find((control) => control.name === named && !isOff(control));
    [ways.next, ways.more, ways.doubt] = chosen && sends(chosen) ? [null, null, chosen] : [chosen, null, null];
  }
  return ways;
}

function scrollerOf(el, across) {
  const scrolls = (node) =>
    node !== document.body && node !== document.documentElement &&
    (across ? node.scrollWidth > node.clientWidth + 4 : node.scrollHeight > node.clientHeight + 4) &&
    /auto|scroll/.test(getComputedStyle(node)[across ? "overflowX" : "overflowY"]);
  return closestAcross(el, scrolls) ?? document.scrollingElement;
}

let inHand = null; // the list that was last read

function viewOf(page, list, lists, options) {
  const { rows, title } = readList(list);
  const around = surroundings(page, list, lists);
  const text = around.lines.join("\n");
  const [range, total, pages] = [RANGE.exec(around.lines.join(" ")), TOTAL.exec(text), PAGE_OF.exec(around.lines.join(" "))];
  const ways = waysOn(around, options, Boolean(range));
  const anchor = rows[0]?.node.el ?? list.holder.el;
  const scroller = scrollerOf(anchor, false);
  const origin = (scroller === document.scrollingElement ? 0 : scroller.getBoundingClientRect().top) - scroller.scrollTop;
  const placed = rows.map(({ node, index, cells }) => ({ at: Math.round(node.el.getBoundingClientRect().top - origin), index, cells }));
  // Rows that are reused stand in the document in any order.
  if (getComputedStyle(anchor).position === "absolute") placed.sort((a, b) => a.at - b.at);
  const declared = list.table ? numberAttribute(list.holder.el, "aria-rowcount") - list.headRows : numberAttribute(anchor, "aria-setsize");
  const spins = ({ el }) => el.matches("[aria-busy=true],[role=progressbar]:not([aria-valuenow])");
  inHand = { anchor, scroller, ways, last: placed.at(-1)?.at ?? 0 };
  return {
    key: list.key, kind: list.kind ?? "", score: list.score, title, slots: list.slots, rows: placed,
    uneven: list.parts.reduce((sum, part) => sum + (part.uneven ?? 0), 0),
    columns: numberAttribute(list.holder.el, "aria-colcount"),
    total: range ? wholeNumber(range[3]) : total ? wholeNumber(total[1] ?? total[2]) : declared > 0 && list.parts.length === 1 ? declared : null,
    pages: pages ? Number(pages[2]) : null,
    place: range?.[0] ?? pages?.[0] ?? "",
    extent: scroller.scrollHeight,
    busy: around.nodes.some(spins) || around.lines.some((line) => /^loading\b.{0,20}$/i.test(line)),
    ways: Object.fromEntries(Object.entries(ways).filter(([, control]) => control?.el).map(([way, { name }]) => [way, name])),
  };
}

// The list with this key or, with none, the likeliest lists that hold the text.
function viewLists(options) {
  const page = buildTree();
  const lists = page.root.el ? listsOf(page) : [];
  const says = (list) => [titleOf(list.holder), ...list.parts.map(({ holder }) => textOf(holder)), ...Object.values(list.slots).map(({ heading }) => heading)];
  const fits = (list) => (options.key ? list.key === options.key : !options.text || keyOf(says(list).join(" ")).includes(keyOf(options.text)));
  return JSON.stringify(lists.filter(fits).slice(0, options.most ?? 1).map((list) => viewOf(page, list, lists, options)));
}

// "down" goes no further than the last row that is there, so that no row is passed unseen.
async function scrollList(to) {
  const across = to === "left" || to === "right";
  const box = across ? scrollerOf(inHand.anchor, true) : inHand.scroller;
  const where = () => (across ? box.scrollLeft : box.scrollTop);
  const before = where();
  const down = Math.max(inHand.last - box.clientHeight * 0.25, before + box.clientHeight * 0.5);
  box.scrollTo({ [across ? "left" : "top"]: { top: 0, left: 0, down, right: before + box.clientWidth * 0.6 }[to], behavior: "instant" });
  const moved = Math.abs(where() - before) >= 1;
  if (!moved) return false;
  beginAction();
  isScrollingList = true;
  await nextFrame().then(nextFrame).then(nextTask);
  isScrollingList = false;
  return true;
}

function aimAtWay(way) {
  beginAction();
  aimed = inHand.ways[way];
  return {};
}
