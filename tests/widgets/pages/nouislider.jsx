import { create } from "nouislider";
import "nouislider/dist/nouislider.css";
import { $, write } from "./plain";

write("<p>Price</p><div id=price></div><p>Weight</p><div id=weight></div>");
const handleAttributes = [{ "aria-label": "Lowest" }, { "aria-label": "Highest" }];
const price = create($("#price"), { start: [100, 9000], step: 5, range: { min: 0, max: 10000 }, handleAttributes });
const weight = create($("#weight"), { start: 0, step: 1, range: { min: 0, max: 50 }, keyboardSupport: false });
$("form").addEventListener("formdata", ({ formData }) => (formData.set("price", price.get()), formData.set("weight", weight.get())));
