import "@shoelace-style/shoelace/dist/themes/light.css";
import "@shoelace-style/shoelace/dist/components/button/button.js";
import "@shoelace-style/shoelace/dist/components/checkbox/checkbox.js";
import "@shoelace-style/shoelace/dist/components/input/input.js";
import "@shoelace-style/shoelace/dist/components/option/option.js";
import "@shoelace-style/shoelace/dist/components/radio/radio.js";
import "@shoelace-style/shoelace/dist/components/radio-group/radio-group.js";
import "@shoelace-style/shoelace/dist/components/range/range.js";
import "@shoelace-style/shoelace/dist/components/select/select.js";
import "@shoelace-style/shoelace/dist/components/switch/switch.js";
import { CITIES } from "./plain";

const options = CITIES.map((name) => `<sl-option value="${name.toLowerCase().replace(" ", "-")}">${name}</sl-option>`).join("");
document.body.insertAdjacentHTML("beforeend", `<form method=post action=/save style="width:500px">
  <sl-input name=name label=Name></sl-input><sl-input name=note><span slot=label>Note</span></sl-input>
  <sl-select name=city label=City>${options}</sl-select><sl-select name=stops label=Stops multiple value=new-york>${options}</sl-select>
  <sl-checkbox name=gift>Gift</sl-checkbox><sl-switch name=news>News</sl-switch>
  <sl-radio-group name=speed label=Speed><sl-radio value=slow>Slow</sl-radio><sl-radio value=fast>Fast</sl-radio></sl-radio-group>
  <sl-range name=volume label=Volume></sl-range><sl-button type=submit>Save</sl-button></form>`);
