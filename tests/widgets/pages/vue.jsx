import { createApp } from "vue/dist/vue.esm-bundler.js";

// "Seats" goes back to 1, on losing the focus, if it is over 9.
createApp({
  data: () => ({ name: "old", seats: "1" }),
  template: `<form method="post" action="/save"><label>Name <input v-model.lazy="name"></label>
    <label>Seats <input v-model="seats" @blur="seats = seats > 9 ? '1' : seats"></label>
    <input type="hidden" name="name" :value="name"><input type="hidden" name="seats" :value="seats"><button>Save</button></form>`,
}).mount(document.body.appendChild(document.createElement("div")));
