import SignaturePad from "signature_pad";

const pad = new SignaturePad(document.querySelector("canvas"), { throttle: 0 });
pad.addEventListener("endStroke", () => {
  const strokes = pad.toData().map(({ points }) => [points[0], points.at(-1)].map(({ x, y }) => [x, y].map(Math.round)));
  document.forms[0].strokes.value = JSON.stringify(strokes);
});
