import ace from "ace-builds";
import { EditorView, basicSetup } from "codemirror";
import CodeMirror from "codemirror5";
import "codemirror5/addon/edit/closebrackets";
import "codemirror5/lib/codemirror.css";
import { $, write } from "./plain";

const DRAFT = "select 1\nfrom old";
write(`<label for=five>Query</label><textarea id=five name=five>${DRAFT}</textarea>
  <p>Script</p><div id=ace style="height:80px">${DRAFT}</div><p>Notes</p><div id=six></div>`);
CodeMirror.fromTextArea($("#five"), { lineNumbers: true, autoCloseBrackets: true });
const script = ace.edit("ace");
const notes = new EditorView({ doc: DRAFT, extensions: [basicSetup], parent: $("#six") });
$("form").addEventListener("formdata", ({ formData }) => {
  formData.set("ace", script.getValue());
  formData.set("six", notes.state.doc.toString());
});
