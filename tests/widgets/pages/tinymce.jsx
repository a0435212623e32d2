import tinymce from "tinymce";
import "tinymce/icons/default";
import "tinymce/models/dom";
import "tinymce/themes/silver";
import "tinymce/skins/ui/oxide/skin.css";
import { write } from "./plain";

write("<label for=body>Message</label><textarea id=body name=body><p>Old <b>draft</b></p><p>Second line</p></textarea>");
tinymce.init({ selector: "#body", skin: false, content_css: false, promotion: false, branding: false, entity_encoding: "raw" });
