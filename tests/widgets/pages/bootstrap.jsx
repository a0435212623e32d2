import "bootstrap";
import "bootstrap/dist/css/bootstrap.css";
import "bootstrap-icons/font/bootstrap-icons.css";
import { $, write } from "./plain";

write(`<input type=checkbox class=btn-check id=gift name=gift><label class="btn btn-outline-primary" for=gift>Gift</label>
  <input type=radio class=btn-check id=slow name=speed value=slow checked><label class=btn for=slow>Slow</label>
  <input type=radio class=btn-check id=fast name=speed value=fast><label class=btn for=fast>Fast</label>
  <div class="form-check form-switch"><input class=form-check-input type=checkbox role=switch id=news name=news checked><label for=news>News</label></div>
  <button type=button class=btn data-bs-toggle=button aria-pressed=false id=bold>Urgent</button>
  <div class=card id=card><div class=card-body>Gold plan</div></div>
  <button type=button class=btn id=bin><i class="bi bi-trash"></i></button>
  <div class=dropdown><button type=button class="btn dropdown-toggle" data-bs-toggle=dropdown aria-expanded=false>Size</button>
    <ul class=dropdown-menu><li><button type=button class=dropdown-item>Large tall</button><li><button type=button class=dropdown-item>Large</button></ul></div>
  <input type=hidden name=log>`);
for (const el of document.querySelectorAll("#card,#bin,#bold,.dropdown-item")) el.addEventListener("click", () => ($("[name=log]").value += `${el.id || el.textContent};`));
