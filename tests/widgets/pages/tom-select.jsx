import TomSelect from "tom-select";
import "tom-select/dist/css/tom-select.css";
import { CITIES, options, suggest, write } from "./plain";

write(`<label for=city>City</label><select id=city name=city></select>
  <label for=stops>Stops</label><select id=stops name=stops multiple>${options(CITIES)}</select>`);
const load = (typed, give) => suggest(typed).then((names) => give(names.map((text) => ({ text, value: text.toLowerCase() }))));
new TomSelect("#city", { load });
new TomSelect("#stops", { items: ["new york"] });
