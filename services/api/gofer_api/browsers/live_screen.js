// A live view's picture, mouse and keyboard: for live.html, and for the Studio.

/** Gives a function that draws each JPEG frame, in order. */
export function painter(canvas) {
  let drawn = Promise.resolve();
  async function draw(jpeg) {
    const picture = await createImageBitmap(jpeg);
    if (canvas.width !== picture.width || canvas.height !== picture.height) {
      [canvas.width, canvas.height] = [picture.width, picture.height];
    }
    canvas.getContext("2d").drawImage(picture, 0, 0);
    picture.close();
  }
  return (jpeg) => void (drawn = drawn.then(() => draw(jpeg)).catch(() => {}));
}

/** `keys` is a hidden textarea, and `act` sends one input to the browser. */
export function forwardInput(canvas, keys, act, isYours) {
  const held = new Map(); // keys that are down, by their place on the keyboard

  function place(event) {
    const box = canvas.getBoundingClientRect();
    const scale = canvas.width / box.width;
    return { x: (event.clientX - box.left) * scale, y: (event.clientY - box.top) * scale };
  }

  let clicks = 1;
  let lastDown = { at: -1000, x: 0, y: 0 };
  function mouse(action, event) {
    const button = ["left", "middle", "right"][event.button] ?? "left";
    act({ type: "mouse", action, button, clicks, ...place(event) });
  }
  canvas.onpointerdown = (event) => {
    const near = Math.hypot(event.clientX - lastDown.x, event.clientY - lastDown.y) < 5;
    clicks = near && event.timeStamp - lastDown.at < 400 ? Math.min(clicks + 1, 3) : 1;
    lastDown = { at: event.timeStamp, x: event.clientX, y: event.clientY };
    canvas.setPointerCapture(event.pointerId);
    mouse("down", event);
  };
  canvas.onpointerup = (event) => (mouse("up", event), keys.focus({ preventScroll: true }));
  let movedAt = 0;
  canvas.onpointermove = (event) => {
    if (event.timeStamp - movedAt < 30) return;
    movedAt = event.timeStamp;
    mouse("move", event);
  };
  canvas.onmousedown = canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.onwheel = (event) => {
    if (!isYours()) return;
    event.preventDefault();
    const unit = event.deltaMode ? 40 : 1;
    act({ type: "wheel", dx: event.deltaX * unit, dy: event.deltaY * unit, ...place(event) });
  };

  // Text comes as input, which covers pasting, accents and phones' keyboards; the rest as keys.
  keys.onkeydown = (event) => {
    if (event.key === "Escape" && event.shiftKey) return keys.blur(); // Tab belongs to the page
    const shortcut = (event.ctrlKey || event.metaKey) && !event.altKey;
    const composes = event.isComposing || ["Dead", "Process", "Unidentified", "AltGraph"].includes(event.key);
    const spelled = event.key.length === 1 && event.altKey;
    if (!isYours() || composes || spelled || (shortcut && event.key === "v")) return;
    event.preventDefault();
    const key = event.key === "Meta" ? "ControlOrMeta" : event.key;
    held.set(event.code, key);
    act({ type: "key", action: "down", key });
  };
  function release(code) {
    if (held.has(code)) act({ type: "key", action: "up", key: held.get(code) });
    held.delete(code);
  }
  keys.onkeyup = (event) => release(event.code);
  keys.onblur = () => [...held.keys()].forEach(release);
  keys.oninput = (event) => {
    if (event.isComposing || !keys.value) return;
    act({ type: "paste", text: keys.value });
    keys.value = "";
  };
  keys.addEventListener("compositionend", keys.oninput);
}
