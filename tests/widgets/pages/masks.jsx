import IMask from "imask";
import Inputmask from "inputmask";
import intlTelInput from "intl-tel-input/intlTelInputWithUtils";
import "intl-tel-input/styles";
import { $, write } from "./plain";

const field = (label, value) => `<p><label for=${label}>${label}</label><input id=${label} name=${label.toLowerCase()} value="${value}">`;
write(field("Phone", "+1 (999) 888-7777") + field("Price", "7") + field("Card", "1111222233334444") + field("Fax", "") + field("Due", "") + field("Mobile", "+12025550100").replace("<input", "<input type=tel"));
IMask($("#Phone"), { mask: "+{1} (000) 000-0000", lazy: false });
IMask($("#Price"), { mask: Number, scale: 2, radix: ".", thousandsSeparator: ",", padFractionalZeros: true });
Inputmask("9999 9999 9999 9999").mask($("#Card"));
Inputmask("+1 (999) 999-9999").mask($("#Fax"));
Inputmask({ alias: "datetime", inputFormat: "dd/MM/yyyy" }).mask($("#Due"));
const mobile = intlTelInput($("#Mobile"), { initialCountry: "us" });
$("form").addEventListener("formdata", ({ formData }) => formData.set("mobile", mobile.getNumber()));
