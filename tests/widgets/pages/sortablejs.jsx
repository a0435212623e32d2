import Sortable from "sortablejs";

const lists = [...document.querySelectorAll("ul")];
const onSort = () => (document.forms[0].order.value = lists.map((list) => list.innerText.replace(/\s+/g, "")).join("|"));
for (const list of lists) Sortable.create(list, { group: "all", animation: 150, forceFallback: "fallback" in list.dataset, onSort });
