import Quill from "quill";
import "quill/dist/quill.snow.css";
import { $, write } from "./plain";

write("<label>Message</label><div id=editor><p>Old <b>draft</b></p><p>Second line</p></div>");
const quill = new Quill("#editor", { theme: "snow" });
$("form").addEventListener("formdata", ({ formData }) => formData.set("body", quill.root.innerHTML));
