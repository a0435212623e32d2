import Select from "antd/es/select";
import { CITIES, LONG } from "./plain";
import { Posted, render } from "./react";

const field = (label, names, initial, props) => (
  <Posted name={label.toLowerCase()} initial={initial}>
    {(value, set) => (
      <>
        <label htmlFor={label}>{label}</label>
        <Select id={label} value={value} onChange={set} style={{ width: 400 }} options={names.map((label) => ({ label, value: label.toLowerCase() }))} {...props} />
      </>
    )}
  </Posted>
);
render(field("City", CITIES), field("Stops", CITIES, ["new york"], { mode: "multiple" }), field("Depot", LONG));
