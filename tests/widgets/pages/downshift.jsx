import { useCombobox } from "downshift";
import { useState } from "react";
import { suggest } from "./plain";
import { render } from "./react";

function City() {
  const [items, setItems] = useState([]);
  const box = useCombobox({ items, onInputValueChange: ({ inputValue }) => suggest(inputValue).then(setItems) });
  return (
    <>
      <label {...box.getLabelProps()}>City</label>
      <input {...box.getInputProps()} />
      <ul {...box.getMenuProps()}>{box.isOpen && items.map((item, index) => <li key={item} {...box.getItemProps({ item, index })}>{item}</li>)}</ul>
      <input type="hidden" name="city" value={box.selectedItem?.toLowerCase() ?? ""} />
    </>
  );
}
render(<City />);
