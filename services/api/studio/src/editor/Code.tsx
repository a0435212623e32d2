import { autocompletion, type CompletionSource } from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import {
  Annotation,
  Compartment,
  EditorState,
  type Extension,
  Transaction,
} from "@codemirror/state";
import {
  Decoration,
  EditorView,
  keymap,
  MatchDecorator,
  placeholder,
  tooltips,
  ViewPlugin,
} from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { type RefObject, useEffect, useEffectEvent, useRef } from "react";
import { nonce } from "@/ui/theme";

const fromOutside = Annotation.define<boolean>();
const settings = new Compartment();
const templates = new MatchDecorator({
  regexp: /\{\{.*?\}\}|\{%.*?%\}/g,
  decoration: Decoration.mark({ class: "template" }),
});
const colors = HighlightStyle.define([
  { tag: [tags.propertyName, tags.keyword], color: "var(--code-name)" },
  {
    tag: [tags.string, tags.number, tags.bool, tags.null],
    color: "var(--mantine-color-teal-text)",
  },
  { tag: tags.comment, color: "var(--mantine-color-dimmed)" },
]);
const always = [
  EditorView.cspNonce.of(nonce),
  EditorView.lineWrapping,
  history(),
  keymap.of([...defaultKeymap, ...historyKeymap]),
  syntaxHighlighting(colors),
  tooltips({ position: "fixed" }),
  ViewPlugin.define(
    (view) => ({
      marks: templates.createDeco(view),
      update(update) {
        this.marks = templates.updateDeco(update, this.marks);
      },
    }),
    { decorations: (plugin) => plugin.marks },
  ),
];

type Props = {
  label: string;
  value: string;
  /** Without it, the text is read-only. */
  onChange?: (text: string) => void;
  /** Read once. */
  extensions?: Extension;
  complete?: CompletionSource;
  hint?: string;
  invalid?: boolean;
  className?: string;
  viewRef?: RefObject<EditorView | null>;
};

/** CodeMirror, as a controlled input. */
export function Code({
  label,
  value,
  onChange,
  extensions = [],
  complete,
  hint = "",
  invalid,
  className,
  viewRef,
}: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const ownRef = useRef<EditorView>(null);
  const view = viewRef ?? ownRef;
  const changed = useEffectEvent((text: string) => onChange?.(text));
  const completions: CompletionSource = useEffectEvent((context) => complete?.(context) ?? null);
  const create = useEffectEvent(() => {
    view.current = new EditorView({
      parent: parent.current as HTMLElement,
      doc: value,
      extensions: [
        always,
        extensions,
        settings.of([]),
        autocompletion({ override: [completions], icons: false }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          const isTyped = !transactions.some((each) => each.annotation(fromOutside));
          if (docChanged && isTyped) changed(state.doc.toString());
        }),
      ],
    });
    return view.current;
  });
  useEffect(() => {
    const created = create();
    return () => created.destroy();
  }, []);

  const readOnly = !onChange;
  useEffect(() => {
    const attributes = { "aria-label": label, "aria-invalid": String(!!invalid), tabindex: "0" };
    const now = [
      EditorState.readOnly.of(readOnly),
      EditorView.contentAttributes.of(attributes),
      hint ? placeholder(hint) : [],
    ];
    view.current?.dispatch({ effects: settings.reconfigure(now) });
  }, [view, label, readOnly, hint, invalid]);
  useEffect(() => {
    const doc = view.current?.state.doc;
    if (!doc || doc.toString() === value) return;
    const annotations = [fromOutside.of(true), Transaction.addToHistory.of(false)];
    view.current?.dispatch({ changes: { from: 0, to: doc.length, insert: value }, annotations });
  }, [view, value]);

  return <div ref={parent} className={`code ${className ?? ""}`} data-invalid={invalid} />;
}
