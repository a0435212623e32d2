import { saveAs } from "file-saver";
import * as pdfjs from "pdfjs-dist/legacy/build/pdf.mjs";

pdfjs.GlobalWorkerOptions.workerSrc = "/lib/pdfjs-dist/legacy/build/pdf.worker.min.mjs";
const viewed = pdfjs.getDocument({ url: "/shown.pdf" }).promise;
document.querySelector("#viewer").onclick = async () => saveAs(new Blob([await (await viewed).getData()]), "shown.pdf");
document.querySelector("#late").onclick = () => setTimeout(() => saveAs(new Blob(["a,b"]), "late.csv"), 1000);
