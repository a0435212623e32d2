import Dropzone from "dropzone";
import "dropzone/dist/dropzone.css";
import { write } from "./plain";

write("<div id=zone class=dropzone></div>");
new Dropzone("#zone", { url: "/upload" });
