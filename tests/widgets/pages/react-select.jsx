import Select from "react-select";
import AsyncSelect from "react-select/async";
import { CITIES, suggest } from "./plain";
import { render } from "./react";

const items = (names) => names.map((label) => ({ label, value: label.toLowerCase() }));
const portal = { menuPortalTarget: document.body };
render(
  <><label htmlFor="city">City</label><Select {...portal} inputId="city" name="city" options={items(CITIES)} /></>,
  <Select {...portal} aria-label="Stops" name="stops" delimiter="," isMulti options={items(CITIES)} defaultValue={items(["New York"])} />,
  <AsyncSelect {...portal} aria-label="Home" name="home" loadOptions={(typed) => suggest(typed).then(items)} />,
  <><label htmlFor="port">Port</label><Select inputId="port" name="port" isSearchable={false} options={items(CITIES)} /></>,
);
