import { createRoot } from "react-dom/client";
import { List } from "react-window";

// Without the library's ARIA attributes, only its place tells a row from an equal one.
const Row = ({ index, style, ariaAttributes }) => (
  <div style={style} {...(window.PLAIN ? {} : ariaAttributes)}>
    <b>{ROWS[index].Invoice}</b> <span>{ROWS[index].Issued}</span> <i>{ROWS[index].Amount}</i>
  </div>
);
createRoot(document.querySelector("#list")).render(<List rowComponent={Row} rowCount={ROWS.length} rowHeight={20} rowProps={{}} />);
