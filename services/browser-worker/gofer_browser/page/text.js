// Comparing text as people read it: by its words, whatever the case, spacing and punctuation.

const UNTIDY = /[^ -~]|  /;

function tidy(value) {
  const text = String(value ?? "");
  if (!UNTIDY.test(text)) return text.trim();
  return text.toWellFormed().replace(/[\u00ad\u200b\ufeff]/g, "").replace(/[\s\u0000-\u001f]+/g, " ").trim();
}

const clip = (text, limit) => (text.length > limit ? text.slice(0, limit).toWellFormed() + "…" : text);

// Each new page compiles a pattern of Unicode classes again, which takes milliseconds.
const words = (text) => (text.toLowerCase().match(/[^\0-\x7f]/.test(text) ? /[\p{L}\p{N}]+/gu : /[a-z0-9]+/g) ?? []).join(" ");

// Text with no words, such as "×" or "→", is compared as it is.
const keyOf = (text) => words(text) || text;

const sameText = (a, b) => keyOf(a) === keyOf(b);

const mentions = (goal, text) => {
  const key = words(text);
  const singular = key.replace(/(?<=\p{L}{3})s$/u, ""); // a task about a group means the row "Groups"
  return key.length > 1 && [key, singular].some((each) => ` ${words(goal)} `.includes(` ${each} `));
};
