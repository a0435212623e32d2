import { useState } from "react";
import { createRoot } from "react-dom/client";

export const mount = (app) => createRoot(document.body.appendChild(document.createElement("div"))).render(app);

export const render = (...fields) =>
  mount(
    <form method="post" action="/save" style={{ width: 500 }}>
      {fields.map((field, key) => <div key={key} style={{ margin: 12 }}>{field}</div>)}
      <button>Save</button>
    </form>,
  );

// Posts the component's state, which is all that a real app would know.
export function Posted({ name, initial, as = String, children }) {
  const [value, set] = useState(initial);
  return <>{children(value, set)}<input type="hidden" name={name} value={value == null ? "" : as(value)} /></>;
}
