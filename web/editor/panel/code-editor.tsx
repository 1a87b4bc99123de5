import { autocompletion, closeBrackets, type CompletionSource } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap, indentWithTab } from '@codemirror/commands';
import { bracketMatching, indentOnInput, syntaxHighlighting } from '@codemirror/language';
import { searchKeymap } from '@codemirror/search';
import { Annotation, EditorState, Transaction } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { use, useEffect, useEffectEvent, useRef, type ReactNode } from 'react';
import type { Language, Offer } from '../protocol.js';
import { useAnalysis } from '../state/analysis.js';
import { useOptions } from '../state/queries.js';
import { SectionContext, useTyped } from './form-context.js';
import { LANGUAGES } from './languages.js';

interface CodeEditorProps {
  label: string;
  language: Language;
  value: string;
  onValue: (text: string) => void;
}

const OFFERS: Partial<Record<Language, Offer>> = { sql: 'table', javascript: 'field', java: 'field', formula: 'field' };
const fromServer = Annotation.define<boolean>();

export default function CodeEditor({ label, language, value, onValue }: CodeEditorProps): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(null);
  const [typed, setTyped] = useTyped();
  const text = typed ?? value.replace(/\r\n?/g, '\n');
  const { variables } = useAnalysis();
  const { data: names = [] } = useOptions(use(SectionContext).part, OFFERS[language]);

  const complete: CompletionSource = useEffectEvent((context) => {
    const reference = context.matchBefore(/\$\{[\w.]*/);
    const word = context.matchBefore(/[\p{L}\d_]*/u);
    if (!word || (!reference && !word.text && !context.explicit && !context.matchBefore(/\[/))) return null;
    const options = (reference ? variables : names).map((each) => ({ label: each.value, detail: each.label }));
    return { from: reference ? reference.from + 2 : word.from, options };
  });
  const onChange = useEffectEvent((changed: string) => {
    setTyped(changed);
    onValue(changed);
  });
  const onBlur = useEffectEvent(() => setTyped(undefined));

  useEffect(() => {
    const ownCompletion = [{ autocomplete: complete }];
    const editor = new EditorView({
      parent: holder.current as HTMLElement,
      extensions: [
        language === 'text' || language === 'formula' ? EditorView.lineWrapping : lineNumbers(),
        language === 'text' ? [] : [closeBrackets(), bracketMatching(), indentOnInput(), keymap.of([indentWithTab])],
        LANGUAGES[language],
        history(),
        syntaxHighlighting(classHighlighter),
        autocompletion({ icons: false }),
        EditorState.languageData.of(() => ownCompletion),
        keymap.of([...defaultKeymap, ...historyKeymap, ...searchKeymap]),
        EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
        EditorView.domEventHandlers({ blur: onBlur }),
        EditorView.updateListener.of(({ docChanged, transactions, state }) => {
          if (docChanged && !transactions.some((each) => each.annotation(fromServer))) onChange(state.doc.toString());
        }),
      ],
    });
    view.current = editor;
    return () => editor.destroy();
  }, [label, language]);

  useEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === text) return;
    const changes = { from: 0, to: editor.state.doc.length, insert: text };
    editor.dispatch({ changes, annotations: [fromServer.of(true), Transaction.addToHistory.of(false)] });
  }, [text, label, language]);

  // In code, Escape and then Tab leaves the editor.
  return (
    <div
      ref={holder}
      className={`code ${language}`}
      onKeyDown={(event) => event.key === 'Escape' && language !== 'text' && event.preventDefault()}
    />
  );
}
