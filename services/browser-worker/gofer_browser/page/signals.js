// Hooks, installed before the page's own scripts, that tell when the page is busy or has changed.

const later = setTimeout.bind(window);
const closedRoots = new WeakMap();
const listeners = new WeakMap(); // element -> the kinds of input that it listens for
const LISTENED = {
  click: "pointer", mousedown: "pointer", mouseup: "pointer", pointerdown: "pointer", dblclick: "pointer",
  dragover: "drop", drop: "drop",
  keydown: "key", keyup: "key", keypress: "key",
};
const ANNOUNCER = "[role=alert],[role=status],.toast,.snackbar";

let mutations = 0;
let onMutation = [];
let announcements = []; // toasts, kept because they may vanish before anyone looks

const watcher = new MutationObserver((records) => {
  mutations++;
  noteRemoved(records);
  for (const wake of onMutation.splice(0)) wake();
  if (document.readyState === "loading") return;
  for (const record of records.slice(0, 50)) {
    for (const node of record.addedNodes) {
      const el = record.target.closest?.(ANNOUNCER) ?? (node.matches?.(ANNOUNCER) ? node : node.querySelector?.(ANNOUNCER));
      const text = el && clip(tidy(el.textContent), 300);
      if (text && announcements.length < 20) announcements.push({ text, error: [el, node, el.parentElement ?? el].some(showsError) });
    }
  }
});
const watch = (root) => watcher.observe(root, { subtree: true, childList: true, attributes: true, characterDataOldValue: true });
watch(document);

function wrap(owner, name, apply) {
  owner[name] = new Proxy(owner[name], { apply });
}

wrap(Element.prototype, "attachShadow", (attach, host, args) => {
  const root = Reflect.apply(attach, host, args);
  closedRoots.set(host, root);
  watch(root);
  return root;
});

wrap(EventTarget.prototype, "addEventListener", (add, target, args) => {
  const kind = LISTENED[args[0]];
  const owner = target ?? window;
  if (kind) listeners.set(owner, (listeners.get(owner) ?? new Set()).add(kind));
  return Reflect.apply(add, target, args);
});

// A short timer that an action starts (a debounce, a fake delay) is part of that action's effect.
// Chains of timers are followed only so deep: deeper ones are polling.
const timers = new Set();
let longestTimerMs = 250;
let timerDepth = 0;
const slowTimers = new Set(); // longer ones, waited for only if the action seems to have done nothing
let isScrollingList = false; // an intersection observer runs with no event
let actionBegan = -Infinity;
const SLOW_TIMER_MS = 3000;

wrap(window, "setTimeout", (set, _, [callback, delay, ...rest]) => {
  if (typeof callback !== "function") return set.call(window, callback, delay, ...rest);
  const depth = timerDepth + 1;
  const id = set.call(window, function (...args) {
    timers.delete(id);
    slowTimers.delete(id);
    timerDepth = depth;
    try {
      return callback.apply(this, args);
    } finally {
      timerDepth = 0;
    }
  }, delay, ...rest);
  if (depth <= 2 && !(delay > longestTimerMs)) timers.add(id);
  else if (depth === 1 && delay <= SLOW_TIMER_MS && (window.event?.isTrusted || isScrollingList)) slowTimers.add(id);
  return id;
});

wrap(window, "clearTimeout", (clear, _, [id]) => {
  timers.delete(id);
  slowTimers.delete(id);
  return clear.call(window, id);
});

let settledAt = 0;

function beginAction() {
  timers.clear();
  slowTimers.clear();
  actionBegan = performance.now();
  longestTimerMs = 600;
  settledAt = mutations;
}

// A hidden frame gets no animation frames.
const nextFrame = () => new Promise((done) => (requestAnimationFrame(done), later(done, 50)));

const nextTask = () =>
  new Promise((done) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = done;
    port2.postMessage(0);
  });

const nextChange = (limitMs) => new Promise((done) => (onMutation.push(done), later(done, limitMs)));

const isAnimating = () =>
  document.getAnimations().some((a) => a.playState === "running" && a.effect?.getComputedTiming().endTime <= 600);

// Resolves once the page has stopped reacting. A page that never rests is given up on.
async function quiet() {
  const started = performance.now();
  await nextTask();
  for (;;) {
    const waited = performance.now() - started;
    const changing = mutations !== settledAt;
    settledAt = mutations;
    if (!((timers.size && waited < 1300) || (changing && waited < 400))) return;
    await nextFrame();
  }
}

// Whether such a timer was pending; if so, it returns a frame later.
async function slowTimerPending() {
  if (!slowTimers.size || performance.now() - actionBegan > 2 * SLOW_TIMER_MS) return false;
  await nextFrame();
  return true;
}
