// What the worker calls, as `__gofer.<name>(...)`.

// Refs belong to one document: after a navigation they must not match the new page's.
const documentId = Math.random().toString(36).slice(2);

function snapshot(page) {
  const shouted = announcements.filter(({ error }) => error).map(({ text }) => text);
  const blanks = page.controls.filter(
    (control) => isField(control) && control.el.form?.getAttribute("method")?.toLowerCase() === "post" && !valueOf(control.el),
  );
  return {
    text: [visibleText(page), ...announcements.map(({ text }) => text)].join("\n"),
    errors: [...page.errors, ...shouted],
    passwords: page.controls.filter(({ role }) => role === "password").length,
    openForm: blanks.length > 1,
    fields: JSON.stringify(fieldValues(page)),
  };
}

function observe(options) {
  const page = buildTree();
  const { text, elements, folded } = outline(page, options);
  const showing = announcements.length ? visibleText(page) : "";
  const said = [...new Set(announcements.map(({ text }) => text))];
  // A live region that appends would repeat all that it said before.
  const vanished = said.filter((text, at) => !said[at + 1]?.startsWith(text) && !words(showing).includes(words(text)));
  const selected = options.selector ? selectedBy(page, options.selector).map((control) => options.prefix + refFor(control)) : [];
  return {
    documentId, title: clip(tidy(document.title), 200), text, elements: JSON.stringify(elements), folded,
    pictures: page.pictures, vanished, selected: selected.filter((ref) => ref in elements),
  };
}

function selectedBy(page, selector) {
  try {
    const xpath = selector.match(/^(?:xpath=|(?=[/(]))(.*)/s)?.[1];
    const el = xpath ? document.evaluate(xpath, document).iterateNext() : document.querySelector(selector.replace(/^css=/, ""));
    const control = closestAcross(el, (node) => page.nodes.get(node)?.role);
    return control ? [page.nodes.get(control)] : [];
  } catch {
    return []; // the model finds the element by the goal instead
  }
}

// By place alone, and by `*`, which matches SVG elements too. Null in a shadow root.
function xpathOf(el) {
  if (el.getRootNode() !== document) return null;
  return el.parentElement ? `${xpathOf(el.parentElement)}/*[${[...el.parentElement.children].indexOf(el) + 1}]` : "//html";
}

function byRef(page, ref, seenIn) {
  const shown = seenIn === documentId ? shownAs.get(ref) : null;
  const control = shown && page.nodes.get(shown.el.deref());
  if (control?.role && identityOf(control) === shown.identity) return { control };
  return { problem: "the page changed before this action", stale: true };
}

function byTarget(page, target) {
  const found = locate(page, target);
  if (found.length !== 1) return passing(found.length ? `${found.length} elements match it` : "it isn't on the page");
  const form = target.form && formOf(page, found[0]);
  const changed = target.form && [...(form ?? []), ...target.form].find((name) => !(form?.includes(name) && target.form.includes(name)));
  return changed ? passing(`its form has changed: see the field "${changed}"`) : { control: found[0] };
}

function byFocus(page) {
  return { control: page.nodes.get(deepFocus()) };
}

// Where others have the same name, the history has to say which one it was.
function whichOne(page, control) {
  const hasTwin = page.controls.some((other) => other !== control && other.role === control.role && other.name === control.name);
  const item = hasTwin && itemOf(control);
  const text = item && fragmentsOf(item).find((fragment) => fragment !== control.name);
  return text ? ` of "${clip(text, 60)}"` : "";
}

// The page as it is just before an action, whose aiming has walked it a moment ago.
function snapshotBefore() {
  announcements = [];
  return snapshot(recentTree());
}

// Chooses the element for the input that follows, and says what it is.
function aim({ ref, seenIn, target, goal, byRule, aside, mayCommit, at }) {
  // No input has come since a snapshot, where it has since the last aim.
  const page = remembered(lastWalk?.isSnapshot ? recentTree() : buildTree());
  const { control, ...failure } = target ? byTarget(page, target) : ref ? byRef(page, ref, seenIn) : at ? byPoint(page, at) : byFocus(page);
  if (failure.problem) return failure;
  beginAction();
  aimed = control?.role ? control : null;
  if (!aimed) return {};
  aimed.neighbours = page.controls;
  aimed.isReplayed = Boolean(target);
  const described = target ? { target } : describe(page, control, goal, byRule);
  if (described.target && aside && !target) described.target.notice = noticeOf(control);
  if (described.target && mayCommit && !target) described.target.form = formOf(page, control);
  return {
    ...described,
    element: `${control.role} "${clip(control.name, 80)}"${whichOne(page, control)}`,
    submits: isSubmit(control.el) && control.el.getAttribute("type") !== null,
    opens: control.role === "combobox" || control.role === "textbox" || control.el.matches("[aria-haspopup],[aria-expanded],:not(a,button):is([class*=select],[class*=dropdown])"),
    expanded: control.el.getAttribute("aria-expanded") === "true",
    concealed: isConcealed(control.el),
    native: isNativeField(control.el),
    onlyTakesDrops: isDropZone(control) && !hearsPointer(control.el) && !control.el.querySelector("input") && control.role === "clickable",
    challenge: isChallenge(control.el, control.name),
    drawn: PLACED.has(control.role),
    toggle: TOGGLES.has(control.role) || control.el.ariaPressed ? isChecked(control.el) : null,
    submission: mayCommit ? submission(page, control) : "",
  };
}

// Whether a step on this target could be taken now.
function cue(target, clicks) {
  const { control, ...failure } = byTarget(buildTree(), target);
  if (!control) return failure;
  aimed = control;
  const { problem } = unusable(control.el) ?? (clicks ? pointOn(control.el) : {});
  return problem ? passing(problem) : {};
}

Object.defineProperty(window, "__gofer", {
  value: Object.freeze({
    observe, aim, cue, shownText, lessonOn, quiet, slowTimerPending, nextChange, point, endClick, focusForTyping, setWhole, typeInPage, readBack,
    revertedField, selectNative, scrollAround, sliderState,
    beginPopup, aimAtOpener, aimAtOption, scrollToOption, aimAtRemover, dropdownState,
    dateField, aimAtPart, partOption, partValues, aimInCalendar, shownDate,
    snapshot: (isBefore) => (isBefore ? snapshotBefore() : snapshot(remembered(buildTree(), true))),
    aimAtElement: (el) => ((aimed = { el, role: roleOf(el), name: fieldName(el, "textbox") }), { element: `${aimed.role} "${aimed.name}"`, concealed: isConcealed(el) }),
    optionLabels: () => (aimed.el.options ? [...aimed.el.options].map(({ label }) => tidy(label)) : offered().map(optionLabel)),
    aimedBox, chooseDestination, dropPoint, dropCorrection, landing, placeInList,
    openMenu, chooseFromMenu, reach, reachesChallenge, reachedElement: () => reached,
    painted: () => nextFrame().then(nextFrame),
    aimedPath: () => xpathOf(aimed.el),
    aimedElement: () => aimed.el,
    aimedSurface: () => aimed.surface,
    focus: () => (aimed.el.focus(), {}),
    viewLists, scrollList, aimAtWay,
    tableWith: (headings) => tableWith(buildTree(), headings),
    valuesBeside: (labels) => ((page) => labels.map((label) => valuesBeside(page, label)))(buildTree()),
    frameName: (el) => {
      const box = el.getBoundingClientRect();
      return box.width > 4 && box.height > 4 && box.right > 0 && el.checkVisibility({ visibilityProperty: true }) ? frameName(el) : null;
    },
    selectFocusedText: () => (deepFocus()?.select?.(), {}),
    storage, fillStorage, emptyConcealed, refill,
    hasControls: () => buildTree().controls.length > 0,
  }),
});
