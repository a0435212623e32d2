export const CITIES = ["York Town", "New York", "York", "Oslo", "Zürich"];
export const LONG = Array.from({ length: 300 }, (_, n) => `Depot ${300 - n}`);

export const $ = (selector) => document.querySelector(selector);
export const options = (names) => names.map((name) => `<option value="${name.toLowerCase()}">${name}</option>`).join("");
export const suggest = (typed) => fetch(`/suggest?q=${encodeURIComponent(typed)}`).then((answer) => answer.json());

export function write(fields) {
  const form = `<meta charset=utf-8><form method=post action=/save style="width:500px">${fields}<p><button>Save</button></p></form>`;
  document.body.insertAdjacentHTML("beforeend", form);
}
