// What a person is pointing at, and what they have entered, while they teach.

let entered = null; // the field that they last changed

addEventListener("input", (event) => event.isTrusted && (entered = deepFocus() ?? event.target), true);

function taught(page, control, goal) {
  const { el, role, name } = control;
  const { target, why } = describe(page, control, goal, false);
  return {
    target, why, role, name,
    form: formOf(page, control),
    checked: TOGGLES.has(role) ? isChecked(el) : null,
    takesText: isNativeField(el) ? role === "select" || (["textbox", "password"].includes(role) && !el.readOnly) : role === "textbox",
    value: role === "select" ? [...el.selectedOptions].map((option) => tidy(option.label)) : valueOf(el),
    concealed: isConcealed(el),
    purpose: `${el.getAttribute("autocomplete") ?? ""} ${el.getAttribute("name") ?? ""} ${name}`,
  };
}

function lessonOn(which, goal) {
  let el = { entered, focus: deepFocus(), pointer: [...document.querySelectorAll(":hover")].at(-1) }[which];
  for (let inner; which === "pointer" && el && (inner = [...(shadowOf(el)?.querySelectorAll(":hover") ?? [])].at(-1)); ) el = inner;
  if (which === "entered") entered = null;
  if (!el?.isConnected || (which === "focus" && !document.hasFocus())) return null;
  const page = buildTree();
  const owner = closestAcross(el, (node) => page.nodes.get(node)?.role || (node.localName === "label" && node.control));
  const control = page.nodes.get(owner?.control ?? owner);
  return control?.role ? taught(page, control, goal) : null;
}
