import { AdapterDayjs } from "@mui/x-date-pickers/AdapterDayjs";
import { DatePicker } from "@mui/x-date-pickers/DatePicker";
import { LocalizationProvider } from "@mui/x-date-pickers/LocalizationProvider";
import dayjs from "dayjs";
import { Posted, render } from "./react";

const field = (label, format, initial) => (
  <LocalizationProvider dateAdapter={AdapterDayjs}>
    <Posted name={label.toLowerCase()} initial={initial} as={(day) => day.format("YYYY-MM-DD")}>
      {(value, set) => <DatePicker label={label} format={format} value={value} onChange={set} />}
    </Posted>
  </LocalizationProvider>
);
render(field("Start", "DD/MM/YYYY", null), field("End", "MM/DD/YYYY", dayjs("2020-12-31")));
