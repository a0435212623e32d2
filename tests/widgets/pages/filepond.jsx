import { create } from "filepond";
import "filepond/dist/filepond.css";
import { $, write } from "./plain";

write("<input type=file name=receipt>");
create($("input"), { server: { process: "/upload" }, credits: false });
