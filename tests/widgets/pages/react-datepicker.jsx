import dayjs from "dayjs";
import DatePicker from "react-datepicker";
import "react-datepicker/dist/react-datepicker.css";
import { Posted, render } from "./react";

const field = (label, props) => (
  <Posted name={label.toLowerCase()} as={(day) => dayjs(day).format("YYYY-MM-DD")}>
    {(value, set) => <><label htmlFor={label}>{label}</label><DatePicker id={label} selected={value} onChange={set} openToDate={new Date(2030, 10)} {...props} /></>}
  </Posted>
);
render(field("Start", { dateFormat: "dd/MM/yyyy" }), field("End"));
