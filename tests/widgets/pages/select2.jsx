import jQuery from "jquery";
import select2 from "select2";
import "select2/dist/css/select2.css";
import { CITIES, options, write } from "./plain";

select2(window, jQuery);
write(`<p><label for=city>City</label><select id=city name=city><option></option>${options(CITIES)}</select>
  <p><label for=stops>Stops</label><select id=stops name=stops multiple>${options(CITIES)}</select>
  <p><label for=home>Home</label><select id=home name=home></select>`);
jQuery("#stops").val(["new york"]);
jQuery("#city,#stops").select2({ width: 300 });
const processResults = (names) => ({ results: names.map((text) => ({ id: text.toLowerCase(), text })) });
jQuery("#home").select2({ width: 300, minimumInputLength: 2, ajax: { url: "/suggest", dataType: "json", delay: 250, processResults } });
