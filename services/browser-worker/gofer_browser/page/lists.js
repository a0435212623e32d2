// The lists of a page: tables, grids, and items that repeat. Parts of one list may lie apart.
//
// A list is {key, holders, rows, slots}. A row's cells are [slot, text, label that stands before it].

const ITEM = "li,article,[role=listitem],[role=article],[role=option]";
const CHROME = "nav,header,footer,aside,[role=navigation],[role=menu],[role=tablist]";
const SUM = /^(grand |sub-?)?(total|sum)\b/i;

const elementsIn = (node) => node.kids.filter((kid) => kid.el);
const classOf = (el) => el.localName + (el.classList[0] ? `.${el.classList[0]}` : "");
const tagsAbove = (node) => (node.parent ? `${tagsAbove(node.parent)}>${node.parent.el.localName}` : "");
const holds = (outer, node) => Boolean(node) && (node === outer || holds(outer, node.parent));
const addressOf = ({ el }) => (el.localName === "a" && /^(https?|mailto):/.test(el.href) && el.getAttribute("href") !== "#" ? el.href : "");
const numberAttribute = (el, name) => Number(el.getAttribute(name)) || 0;

function enteredIn({ el, role }) {
  if (TOGGLES.has(role)) return isChecked(el) ? "checked" : "unchecked";
  return isConcealed(el) ? "" : tidy(valueOf(el));
}

function contentOf(cell) {
  const controls = cell.role && !cell.holdsControls ? [cell] : descendants(cell, (node) => node.role);
  const entered = controls.filter(({ el }) => isNativeField(el)).filter(isField).map(enteredIn);
  return tidy([cellText(cell), ...entered].join(" ")) || controls.filter((each) => !isField(each)).map(({ name }) => name).join(" ");
}

// Each row's cells by column, with merged cells repeated in all that they span.
function laidOut(rows) {
  const grid = rows.map(() => []);
  rows.forEach((row, down) => {
    let column = 0;
    for (const cell of cellsOf(row)) {
      while (grid[down][column]) column++;
      column = (numberAttribute(cell.el, "aria-colindex") || column + 1) - 1;
      const width = cell.el.colSpan ?? (numberAttribute(cell.el, "aria-colspan") || 1);
      for (const line of grid.slice(down, down + (cell.el.rowSpan || 1))) for (let n = 0; n < width; n++) line[column + n] = cell;
      column += width;
    }
  });
  return rows.map((node, down) => ({ node, cells: grid[down], index: numberAttribute(node.el, "aria-rowindex") }));
}

function readGrid(node, before) {
  const all = laidOut(descendants(node, isRow).filter(({ el }) => !el.closest("tfoot")));
  const heads = ({ cells }) => cells.some(isHeading) && cells.every((cell) => isHeading(cell) || !cellText(cell));
  const spans = ({ cells }) => cells.length > 1 && new Set(cells).size === 1;
  const firstOfBody = all.findIndex((row) => row.cells.length && !heads(row) && !spans(row));
  const head = (firstOfBody < 0 ? all : all.slice(0, firstOfBody)).filter((row) => heads(row) && !spans(row));
  let headings = [];
  for (const { cells } of head) cells.forEach((cell, column) => (headings[column] ??= new Set()).add(cellText(cell) || tidy(plainText(cell.el))));
  // Headings that stay put while the rows scroll are a table of their own.
  if (!head.length && before?.rows.length === 0 && before.headings.length === all[firstOfBody]?.cells.length) {
    [headings, before.lent] = [before.headings, true];
  }
  const grid = { holder: node, headings, rows: [], slots: {}, uneven: 0, table: true, headRows: new Set(head.map((row, n) => row.index || -n)).size };
  const width = headings.length || all[firstOfBody]?.cells.length;
  headings.forEach((texts, column) => (grid.slots[column] = { heading: tidy([...texts].join(" ")) }));
  let section = "";
  for (const row of all) {
    const texts = row.cells.map(contentOf);
    if (spans(row)) section = texts[0].length <= 80 ? texts[0] : section;
    if (spans(row) || heads(row) || !(row.index || texts.some(Boolean))) continue;
    if (SUM.test(texts.find(Boolean)) && (new Set(row.cells).size < width || texts.filter(Boolean).length <= width / 2)) continue;
    if (!row.index && row.cells.length !== width && ++grid.uneven) continue;
    const cells = row.cells.flatMap((cell, column) => {
      const link = descendants({ kids: [cell] }, addressOf)[0];
      const heading = (grid.slots[column] ??= { heading: "" }).heading;
      if (link) grid.slots[`${column} link`] = { heading: heading && `${heading} link` };
      return [[`${column}`, texts[column], ""], ...(link ? [[`${column} link`, link.el.href, ""]] : [])];
    });
    grid.rows.push({ node: row.node, index: row.index, cells, section });
  }
  return grid;
}

function partsOf(item, slots) {
  const cells = [];
  const add = (node, path, text, kind = "", label = "") => {
    if (!text) return;
    if (!slots[path]) {
      const { fontSize, fontWeight, fontStyle, color, textDecorationLine } = getComputedStyle(node.el);
      const tag = node.el.localName;
      slots[path] = { kind, marks: [classOf(node.el), [tag, fontSize, fontWeight, fontStyle, color, textDecorationLine].join(" "), tag] };
    }
    cells.push([path, text, label]);
  };
  (function walk(node, path, kind, label) {
    const { el } = node;
    if (el.matches("h1,h2,h3,h4,h5,h6,[role=heading]")) kind = "heading";
    add(node, `${path} link`, addressOf(node), "link");
    if (el.localName === "img") return add(node, `${path} image`, /^https?:/.test(el.src) ? el.src : "", "image");
    if (node.role && isField(node)) return add(node, path, enteredIn(node), "", node.name);
    const own = tidy(node.kids.filter((kid) => !kid.el).join(" "));
    const kids = elementsIn(node);
    const flows = kind === "heading" || (own && !kids.some((kid) => kid.block && kid.el.localName !== "br"));
    add(node, path, flows ? cellText(node) : own, kind, label);
    const apart = flows ? kids.filter((kid) => kid.el.matches("a,time,[class]")) : kids;
    if (flows && apart.length && own !== cellText(node)) add(node, `${path} rest`, own);
    apart.forEach((kid, index) => {
      if (flows && cellText(kid) === cellText(node)) return add(kid, `${path} link`, addressOf(kid), "link");
      const previous = apart[index - 1];
      const names = (other) => other && cellText(other).length <= 40 && (other.el.matches("dt") || /[:：]$/.test(cellText(other)));
      if (names(kid) && apart[index + 1]) return;
      const inherited = !own && kids.length === 1 ? label : "";
      walk(kid, `${path}>${classOf(kid.el)}`, flows ? "" : kind, names(previous) ? cellText(previous).replace(/\s*[:：]$/, "") : inherited);
    });
  })(item, "", "", "");
  return cells;
}

// The children of a node that are of one kind, by their tag and then their class or their build.
function repeatsIn(node) {
  const buildOf = (kid) => elementsIn(kid).map(({ el }) => el.localName).join();
  const commonest = (values) => [...Map.groupBy(values, (value) => value)].sort((a, b) => b[1].length - a[1].length)[0] ?? ["", []];
  const kids = elementsIn(node).filter((kid) => !isRow(kid) && !kid.el.matches("td,th,tbody,thead,table,dt,dd,br") && cellText(kid));
  return [...Map.groupBy(kids, ({ el }) => el.localName).values()].flatMap((alike) => {
    if (alike[0].el.matches(ITEM)) return [{ items: alike, kind: "" }];
    const [name, named] = commonest(alike.flatMap(({ el }) => [...el.classList]));
    const shared = named.length > 1 && named.length >= alike.length / 2;
    const [build, built] = commonest(alike.filter(({ el }) => !shared || el.classList.contains(name)).map(buildOf));
    if (!shared) return built.length > 1 && built.length > alike.length / 2 ? [{ items: alike, kind: "" }] : [];
    return [{ items: alike.filter((kid) => kid.el.classList.contains(name) || (build.includes(",") && buildOf(kid) === build)), kind: name }];
  });
}

// The heading that a list stands under. The page's own title says nothing of which list it is.
function titleOf(holder) {
  if (holder.el.caption) return tidy(plainText(holder.el.caption));
  const isTitle = ({ el }) => el.matches("h1,h2,h3,h4,h5,h6,legend");
  for (let node = holder; node.parent; node = node.parent) {
    const earlier = elementsIn(node.parent);
    for (const other of earlier.slice(0, earlier.indexOf(node)).reverse()) {
      const titles = other.el.matches(CHROME.replace("header,", "")) ? [] : descendants({ kids: [other] }, isTitle);
      if (titles.length === 1 && cellText(other).length < 300) return titles[0].el.localName === "h1" ? "" : clip(cellText(titles[0]), 80);
    }
  }
  return "";
}

function listsOf(page) {
  const pieces = [];
  const wraps = (node) => node.parent && (page.tables.includes(node.parent) ? node.parent.el.localName !== "table" : wraps(node.parent));
  for (const node of page.tables.filter((each) => !wraps(each))) {
    const grid = readGrid(node, pieces.at(-1));
    const names = node.el.hasAttribute("aria-colcount") ? tagsAbove(node) + classOf(node.el) : Object.values(grid.slots).map(({ heading }) => heading).filter((text) => !text.endsWith(" link")).join("|");
    pieces.push({ ...grid, key: `table ${names}` });
  }
  (function search(node) {
    if (pieces.some((piece) => piece.holder === node && piece.headings?.length)) return;
    for (const { items, kind } of node.kids.length ? repeatsIn(node) : []) {
      const rows = items.map((item) => ({ node: item, index: numberAttribute(item.el, "aria-posinset") }));
      pieces.push({ holder: node, rows, slots: {}, kind, key: `${tagsAbove(node)}>${classOf(node.el)}>${items[0].el.localName}.${kind}` });
    }
    elementsIn(node).forEach(search);
  })(page.root);

  const lists = [...Map.groupBy(pieces.filter(({ lent }) => !lent), ({ key }) => key)].map(([key, parts]) => ({
    ...parts[0], key, parts, rows: parts.flatMap(({ rows }) => rows), slots: Object.assign({}, ...parts.map(({ slots }) => slots)),
  }));
  const items = new Set(lists.flatMap(({ rows }) => rows.map(({ node }) => node)));
  const inItem = (node) => Boolean(node) && (items.has(node) || inItem(node.parent));
  for (const list of lists) {
    const texts = list.rows.map(({ node }) => fragmentsOf(node));
    list.rich = list.headings?.length > 1 || texts.filter((each) => each.length > 1).length > texts.length / 2;
    // The fields of each card repeat too, and so do the cards of each row of a layout.
    const areFields = list.parts.length > 1 && inItem(list.holder) && !(list.rich && new Set(texts.map(([first]) => first)).size > texts.length / 2);
    const weight = (list.headings?.length ? 3 : list.rich ? 1 : 0.25) * (areFields ? 0.1 : 1) * (list.holder.el.closest(CHROME) ? 0.01 : 1);
    list.score = weight * (texts.flat().join("").length + 20) * Math.log2(texts.length + 1.5);
  }
  // Where each item has a wrapper of its own, the wrappers are the same list.
  const isWrapped = ({ holder, rows }) => rows.length === 1 && items.has(holder) && cellText(holder) === cellText(rows[0].node);
  return lists.filter(({ parts, table }) => table || !parts.every(isWrapped)).sort((a, b) => b.score - a.score);
}

// Its rows with their cells, and with the heading of their part where the parts differ.
function readList(list) {
  const titles = list.parts.slice(0, 200).map(({ holder }) => titleOf(holder));
  const several = new Set(titles).size > 1;
  const rows = list.parts.flatMap((part, number) =>
    part.rows.map((row) => {
      const section = tidy(`${several ? (titles[number] ?? titleOf(part.holder)) : ""} ${row.section ?? ""}`);
      if (section) list.slots.section = { heading: "section" };
      return { ...row, cells: [...(row.cells ?? partsOf(row.node, list.slots)), ...(section ? [["section", section, ""]] : [])] };
    }),
  );
  return { rows, title: several ? "" : titles[0] };
}
