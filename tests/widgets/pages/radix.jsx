import * as Select from "@radix-ui/react-select";
import { CITIES } from "./plain";
import { render } from "./react";

render(
  <>
    <label htmlFor="city">City</label>
    <Select.Root name="city">
      <Select.Trigger id="city"><Select.Value placeholder="Choose" /></Select.Trigger>
      <Select.Portal>
        <Select.Content style={{ background: "white" }}>
          <Select.Viewport>
            {CITIES.map((name) => <Select.Item key={name} value={name.toLowerCase()}><Select.ItemText>{name}</Select.ItemText></Select.Item>)}
          </Select.Viewport>
        </Select.Content>
      </Select.Portal>
    </Select.Root>
  </>,
);
