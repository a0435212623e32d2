// A native select's menu is a window of the browser's, so a live view offers its own.

let menuOf = null;

// The menu that is open at the focus, if there is one.
function openMenu() {
  const el = deepFocus();
  menuOf = el?.localName === "select" && CSS.supports("selector(:open)") && el.matches(":open") && getComputedStyle(el).appearance !== "base-select" ? el : null;
  if (!menuOf) return null;
  const options = [...el.options].map((option, index) => ({ index, text: clip(tidy(option.label), 200), disabled: option.matches(":disabled") }));
  return { options: options.filter(({ index }) => !el.options[index].hidden), chosen: el.selectedIndex };
}

function chooseFromMenu(index, text) {
  const option = menuOf?.isConnected && menuOf.options[index];
  if (!option || option.matches(":disabled") || clip(tidy(option.label), 200) !== text) return false;
  const changes = !option.selected;
  [option.selected, entered] = [true, menuOf];
  if (changes) announceChange(menuOf);
  return true;
}
