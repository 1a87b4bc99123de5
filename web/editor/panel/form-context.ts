import { createContext, use, useState } from 'react';
import type { Form, Values, WrittenValue } from '../protocol.js';
import { edit } from '../state/session.js';
import { setState, useEditor } from '../state/store.js';

/** Says whose settings the controls under it are. */
export const SectionContext = createContext({ part: 'file', section: '' });

export type Setter = (path: string, value: WrittenValue | boolean, isTyped?: boolean) => void;

/** A path is a tag, or `tag[index]/` and a path within that item. */
function withValue(values: Values, path: string, value: WrittenValue): Values {
  const [, tag, index, rest] = /^(.*?)\[(\d+)\]\/(.*)$/s.exec(path) ?? [];
  if (tag === undefined) return { ...values, [path]: value };
  const items = values[tag] as Values[];
  return { ...values, [tag]: items.with(Number(index), withValue(items[Number(index)], rest, value)) };
}

/** The form shows a change at once, before the server has answered. */
export function useSetter(): Setter {
  const { part, section } = use(SectionContext);
  return (path, value, isTyped) => {
    const flagText = value ? 'Y' : 'N';
    const written = typeof value === 'boolean' ? flagText : value;
    const changed = (form: Form): Form => ({
      ...form,
      sections: form.sections.map((each) =>
        each.title === section ? { ...each, values: withValue(each.values, path, written) } : each,
      ),
    });
    setState(({ form }) => ({ form: form?.part === part ? changed(form) : form }));
    void edit({ action: 'set', part, section, path, value, isTyped });
  };
}

/** What has been typed into a box. It stands in for the server's value until the box is left, or the file changes otherwise. */
export function useTyped(): [string | undefined, (text: string | undefined) => void] {
  const [typed, setTyped] = useState<{ text: string; resets: number }>();
  const resets = useEditor((state) => (typed ? state.resets : 0));
  const change = (text: string | undefined): void =>
    setTyped(text === undefined ? undefined : { text, resets: useEditor.getState().resets });
  return [typed?.resets === resets ? typed.text : undefined, change];
}
