// Reading the value that stands beside a label.

const withoutColon = (text) => tidy(text).replace(/^[:：]\s*/, "");

// After a label with no colon, words may be the rest of a longer label: "Total before tax".
const BARE_VALUE = /^(?!.*[:\uff1a](\s|$))[\s#]+(\S*\d|[^\p{L}\s]|[A-Z]{3} \d)/u;

function valueAfter(node) {
  const { kids } = node.parent;
  const rest = kids.slice(kids.indexOf(node.part) + 1).filter((kid) => (typeof kid === "string" ? withoutColon(kid) : kid.el.localName !== "br"));
  if (!rest.length) return null;
  if (rest[0].block) return tidy(textOf(rest[0]));
  const after = kids.slice(kids.indexOf(rest[0]));
  const end = after.findIndex((kid) => kid.block || kid.el?.matches("b,strong,label") && kid !== rest[0]);
  return withoutColon(after.slice(0, end < 0 ? undefined : end).map(textOf).join(""));
}

function valuesBeside(page, label) {
  const key = keyOf(tidy(label));
  const found = [];
  const headings = new Map(dataTables(page).flatMap((table) => table.headCells.map((cell, column) => [cell, { table, column }])));

  (function search(parent) {
    for (const part of parent.kids) {
      if (part.role && isField(part)) {
        if (keyOf(part.name) === key && !isConcealed(part.el)) found.push(tidy(valueOf(part.el)));
        continue;
      }
      if (part.role && !part.holdsControls) continue;
      const text = textOf(part);
      const isLabel = text.length < 400 && keyOf(tidy(text)) === key;
      if (headings.has(part)) {
        const { table, column } = headings.get(part);
        if (isLabel && table.rows.length === 1) found.push(cellText(table.rows[0].cells[column]));
      } else if (isLabel && !part.el?.control && !part.el?.matches("h1,title")) found.push(valueAfter({ parent, part }));
      else if (typeof part !== "string") search(part);
    }
  })(page.root);

  // Failing that, a line that starts with the label: "Total: 12.00", or else "Invoice 1234".
  const lines = found.some((value) => value !== null) ? [] : visibleText(page).split("\n");
  const bare = tidy(label).replace(/\s*[:：]$/, "").toLowerCase();
  const rests = lines.filter((line) => line.toLowerCase().startsWith(bare)).map((line) => line.slice(bare.length));
  const afterColon = rests.filter((rest) => /^\s*[:：]/.test(rest));
  found.push(...(afterColon.length ? afterColon : rests.filter((rest) => BARE_VALUE.test(rest))).map(withoutColon));
  return [...new Set(found.filter((value) => value !== null))].slice(0, 10).map((value) => clip(value, 4000));
}
