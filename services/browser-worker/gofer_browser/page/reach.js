// What input at a point or at the focus would reach, and whether that is a CAPTCHA.

const CHALLENGE_TEXT = /captcha|not a robot|(are|am) (a )?human/i;
const CHALLENGE_BOX = /captcha|turnstile/i;

let reached = null;

// With no point, the focus. For a frame, `inside` is the point within that.
function reach(at) {
  reached = at ? deepElementAt(...at) : deepFocus();
  if (!reached?.matches("iframe,frame")) return {};
  const box = reached.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(reached);
  const inside = at && [at[0] - box.left - reached.clientLeft - parseFloat(paddingLeft), at[1] - box.top - reached.clientTop - parseFloat(paddingTop)];
  return { isFrame: true, inside, name: frameName(reached) };
}

// A form's own submit button may carry a CAPTCHA's class, and so may the form.
function isChallenge(el, name) {
  if (CHALLENGE_TEXT.test(name)) return true;
  for (let box = el, up = 0; box && up < 4 && !box.matches("body,form") && !isSubmit(box); box = parentOf(box), up++) {
    const marks = ["id", "class", "alt"].map((attribute) => box.getAttribute(attribute)).join(" ");
    if (CHALLENGE_BOX.test(marks)) return box.querySelectorAll("input:not([type=hidden]),select").length <= 1 && !box.querySelector("[type=submit]");
  }
  return false;
}

function reachesChallenge() {
  if (!reached) return false;
  const page = buildTree();
  const owner = closestAcross(reached, (node) => page.nodes.get(node)?.role || (node.localName === "label" && node.control));
  return isChallenge(reached, page.nodes.get(owner?.control ?? owner)?.name ?? "");
}
