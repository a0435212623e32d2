// Data tables: those with a row of headings, whose other rows line up with it.

const isHeading = (cell) => cell.el.matches("th,[role=columnheader],thead td");
const spread = (cells) => cells.flatMap((cell) => Array(cell.el.colSpan ?? 1).fill(cell));
const cellText = (cell) => tidy(textOf(cell));
const NEXT_PAGE = /^(next|older|(load|show) more)\b|^[›»>→]+$/i;

function dataTables(page) {
  return (page.dataTables ??= page.tables.map(readTable).filter(Boolean));
}

function readTable(node) {
  const all = descendants(node, isRow).map((row) => ({ node: row, cells: cellsOf(row) }));
  const headingRows = all.filter(({ cells }) => cells.length > 1 && cells.every((cell) => isHeading(cell) || !cellText(cell)));
  const head = headingRows.find(({ cells }) => cells.some(cellText));
  if (!head) return null;
  const headers = spread(head.cells).map(cellText);
  const body = all.filter((row) => !headingRows.includes(row) && !row.node.el.closest("tfoot"));
  const rows = body.filter(({ cells }) => cells.length > 1 && spread(cells).length === headers.length);
  return {
    node,
    headers,
    headCells: spread(head.cells),
    rows: rows.map((row) => ({ node: row.node, cells: spread(row.cells) })),
    // With merged rows, or rows that aren't loaded, no rule can be sure of its pick.
    irregular:
      body.some(({ cells }) => cells.some((cell) => cell.el.rowSpan > 1)) ||
      Math.abs(node.el.getAttribute("aria-rowcount") ?? 0) > all.length,
  };
}

const columnOf = (table, heading) => table.headers.findIndex((header) => sameText(header, heading));

// Where a heading stands twice over different cells, nothing says which is meant.
const isAmbiguous = (table, row, heading) =>
  new Set(row.cells.filter((_, column) => sameText(table.headers[column], heading)).map(cellText)).size > 1;

function placeInTable(page, control) {
  let row = control;
  while (row && !isRow(row)) row = row.parent;
  for (const table of row ? dataTables(page) : []) {
    table.byNode ??= new Map(table.rows.map((each) => [each.node, each]));
    const found = table.byNode.get(row);
    if (found) return { table, row: found, column: found.cells.findIndex((cell) => cell.el.contains(control.el)) };
  }
  return null;
}

// The text of the one table that has all these headings, for a rule to choose a row from.
function tableWith(page, headings) {
  const found = dataTables(page).filter((table) => headings.every((heading) => columnOf(table, heading) >= 0));
  if (found.length !== 1) return { count: found.length };
  const [{ headers, rows, irregular }] = found;
  const paged = page.controls.some(
    ({ el, name }) => (el.rel === "next" || NEXT_PAGE.test(name)) && !isDisabled(el) && !el.closest(".disabled"),
  );
  return {
    ambiguous: headings.filter((heading) => rows.some((row) => isAmbiguous(found[0], row, heading))),
    count: 1, headers, irregular, paged,
    columns: headings.map((heading) => columnOf(found[0], heading)),
    rows: JSON.stringify(rows.map((row) => row.cells.map(cellText))),
  };
}
