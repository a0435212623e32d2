import { indentWithTab } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { type EditorView, keymap, lineNumbers } from "@codemirror/view";
import { Alert } from "@mantine/core";
import { useEffect, useMemo, useRef } from "react";
import { isNode, parseDocument } from "yaml";
import { messageOf } from "@/ui/toast";
import { Code } from "../Code";
import { completer } from "../forms/variables";
import { agentFrom, toYaml } from "../model/yaml";
import { type Fault, useEditor, useEditorState, useLocked } from "../store";

const EXTENSIONS = [yaml(), lineNumbers(), lintGutter(), keymap.of([indentWithTab])];

/** Each fault marks the first line of its place, or else of the nearest thing around it. */
function diagnostics(view: EditorView, faults: Fault[]): Diagnostic[] {
  const { doc } = view.state;
  const parsed = faults.length ? parseDocument(doc.toString()) : undefined;
  return faults.map(({ path, line, message, suggestion, isWarning }) => {
    const node = path.map((_, at) => parsed?.getIn(path.slice(0, at + 1), true)).findLast(isNode);
    const { from, to, text } = line
      ? doc.line(Math.min(line, doc.lines))
      : doc.lineAt(node?.range?.[0] ?? 0);
    const severity = isWarning ? "warning" : "error";
    return {
      from: from + text.length - text.trimStart().length,
      to,
      severity,
      message: `${message} ${suggestion ?? ""}`,
    };
  });
}

export function YamlView() {
  const editor = useEditor();
  const view = useRef<EditorView>(null);
  const draft = useEditorState((state) => state.draft);
  const faults = useEditorState((state) => state.faults);
  const text = useMemo(() => draft.yaml ?? toYaml(draft.agent), [draft]);
  useEffect(() => {
    view.current?.dispatch(setDiagnostics(view.current.state, diagnostics(view.current, faults)));
  }, [faults]);

  function type(typed: string) {
    try {
      editor.replace({ agent: agentFrom(typed), yaml: typed }, "yaml");
    } catch (error) {
      editor.replace({ agent: draft.agent, yaml: typed, unreadable: messageOf(error) }, "yaml");
    }
  }
  return (
    <>
      <Code
        label="The agent as YAML"
        className="mono file"
        viewRef={view}
        value={text}
        onChange={useLocked() ? undefined : type}
        extensions={EXTENSIONS}
        complete={completer(() => draft.agent, [])}
      />
      {draft.unreadable && (
        <Alert color="red" radius={0} py={6} flex="none">
          {draft.unreadable}
        </Alert>
      )}
    </>
  );
}
