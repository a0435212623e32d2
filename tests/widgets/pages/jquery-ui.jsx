import jQuery from "jquery";

window.jQuery = jQuery;
require("jquery-ui/dist/jquery-ui.js");

const lists = [...document.querySelectorAll("ul")];
const stop = () => (document.forms[0].order.value += lists.map((list) => list.innerText.replace(/\s+/g, "")).join("|") + " ");
for (const list of lists) jQuery(list).sortable({ connectWith: "ul", stop, ...list.dataset });
