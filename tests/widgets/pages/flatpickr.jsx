import flatpickr from "flatpickr";
import "flatpickr/dist/flatpickr.css";
import { German } from "flatpickr/dist/l10n/de";
import { write } from "./plain";

write(`<p><label>Start <input id=start name=start></label><p><label>End <input id=end name=end></label>
  <p lang=de><label>Born <input id=born name=born></label>`);
flatpickr("#start", { dateFormat: "d/m/Y", defaultDate: "15/11/2030", disable: ["04/04/2031"] });
flatpickr("#end", { altInput: true, altFormat: "m/d/Y", allowInput: true, defaultDate: "2031-05-05" });
flatpickr("#born", { dateFormat: "d.m.Y", locale: German });
