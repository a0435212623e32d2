import type { ReactNode } from "react";
import type { Pane } from "../store";

export function PaneFrame({
  name,
  tools,
  children,
}: {
  name: Pane;
  tools?: ReactNode;
  children: ReactNode;
}) {
  return (
    <section className="pane" aria-label={name}>
      <div className="pane-head">
        <h2>{name}</h2>
        {tools}
      </div>
      {children}
    </section>
  );
}
