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

const MAX_FILES_MB = 30;

const encoded = (file) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, content: file.size ? reader.result.split(",").pop() : "" });
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });

/** Gives a function that offers a state's `picker`: a select's menu, or a file chooser. */
export function pickerDialog(dialog, act) {
  const make = (tag, fields) => Object.assign(document.createElement(tag), fields);
  dialog.oncancel = () => act({ type: "dismiss" });

  function menu({ options, chosen }) {
    const list = make("select", { size: Math.max(2, Math.min(options.length, 12)), ariaLabel: "Choose an option" });
    for (const { index, text, disabled } of options) list.add(make("option", { text, value: index, disabled, selected: index === chosen }));
    const choose = () => list.value && act({ type: "choose", index: Number(list.value) });
    list.onclick = ({ target }) => target.matches("option:enabled") && choose();
    list.onkeydown = ({ key }) => void (key === "Enter" && choose());
    return [list];
  }

  function files({ multiple }) {
    const words = make("p", { role: "status", textContent: "The page asks for a file." });
    const field = make("input", { type: "file", multiple, ariaLabel: "Files for the page" });
    field.onchange = async () => {
      const chosen = [...field.files];
      if (chosen.reduce((sum, { size }) => sum + size, 0) > MAX_FILES_MB * 1e6) words.textContent = `The limit is ${MAX_FILES_MB} MB.`;
      else if (chosen.length) act({ type: "files", files: await Promise.all(chosen.map(encoded)) });
    };
    field.oncancel = (event) => event.stopPropagation(); // closing the system's window keeps this one
    return [words, field];
  }

  let offered = "null";
  return (picker) => {
    const written = JSON.stringify(picker ?? null);
    if (written === offered) return;
    offered = written;
    if (!picker) return dialog.close();
    const cancel = make("button", { textContent: "Cancel", onclick: dialog.oncancel });
    dialog.replaceChildren(...{ menu, files }[picker.kind](picker), cancel);
    if (!dialog.open) dialog.showModal();
  };
}
