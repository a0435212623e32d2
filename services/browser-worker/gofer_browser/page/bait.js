// Honeypots: text fields that no person could see, which a site expects to stay empty.

const FAR_PX = 500;

function isBait(el, style) {
  if (el.localName !== "textarea" && !(el.localName === "input" && roleOf(el) === "textbox")) return false;
  if (el.parentElement?.querySelector("[role=spinbutton]")) return false; // it stands for the parts of a date
  const box = el.getBoundingClientRect();
  if (el.tabIndex < 0 && (style.opacity === "0" || box.width <= 1 || box.height <= 1)) return true;
  if (style.position === "fixed") return box.left > innerWidth || box.top > innerHeight || box.right < 0 || box.bottom < 0;
  if (box.right > -FAR_PX && box.bottom > -FAR_PX) return false;
  // Scrolling back may bring it in.
  let [right, bottom] = [box.right, box.bottom];
  for (let node = parentOf(el); node; node = parentOf(node)) [right, bottom] = [right + node.scrollLeft, bottom + node.scrollTop];
  return (right < -FAR_PX && style.direction === "ltr") || bottom < -FAR_PX;
}
