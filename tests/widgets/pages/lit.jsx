import { html, LitElement } from "lit";

class Closed extends LitElement {
  static shadowRootOptions = { mode: "closed" };
}
customElements.define("x-field", class extends Closed {
  render = () => html`<label for="field"><slot></slot></label><input id="field" @input=${({ target }) => (this.value = target.value)} />`;
});
customElements.define("x-button", class extends Closed {
  render = () => html`<button><slot></slot></button>`;
});
customElements.define("x-form", class extends Closed {
  save() {
    const [name, town] = [...this.renderRoot.querySelectorAll("x-field")].map(({ value }) => value);
    fetch("/save", { method: "POST", body: new URLSearchParams({ name, town }) });
  }
  render = () => html`<x-field>Name</x-field><x-field><slot name="town"></slot></x-field><x-button @click=${this.save}><slot></slot></x-button>`;
});
document.body.insertAdjacentHTML("beforeend", "<x-form><b slot=town>Town</b>Save</x-form>");
