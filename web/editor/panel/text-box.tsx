import { useId, useRef, useState, type ComponentProps, type KeyboardEvent, type ReactNode } from 'react';
import type { Offer, Option } from '../protocol.js';
import { Completions, type CompletionKeys } from './completions.js';
import { useTyped } from './form-context.js';

interface TextBoxProps extends Omit<ComponentProps<'input'>, 'value'> {
  value: string;
  onValue: (text: string, isTyped: boolean) => void;
  /** Whether the text is sent only when it is whole: on Enter, or when the box is left. */
  waits?: boolean;
  /** Whether the text is hidden, unless it is a variable. */
  isSecret?: boolean;
  options?: Option[];
  offer?: Offer;
}

/** A box for one line of text, which completes variables and whatever its setting offers. */
export function TextBox({ value, onValue, waits, isSecret, options, offer, ...rest }: TextBoxProps): ReactNode {
  const listId = useId();
  const box = useRef<HTMLInputElement>(null);
  const listKeys = useRef<CompletionKeys>(null);
  const [typed, setTyped] = useTyped();
  const [unsent, setUnsent] = useState<string>();
  /** It is undefined while the list is closed, and '' while it shows all options. */
  const [query, setQuery] = useState<string>();
  const text = unsent ?? typed ?? value;
  const hasOptions = Boolean(options?.length || offer);

  function type(given: string, caret: number): void {
    setQuery(given.slice(0, caret));
    if (waits) return setUnsent(given);
    setTyped(given);
    onValue(given, true);
  }

  function finish(final = unsent): void {
    if (final !== undefined && final !== value) onValue(final, false);
    setUnsent(undefined);
    setTyped(undefined);
    setQuery(undefined);
  }

  /** A variable goes in at the caret. Any other option is the whole text. */
  function complete(option: string, start: number | undefined): void {
    if (start === undefined) return finish(option);
    const head = `${text.slice(0, start)}\${${option}}`;
    type(head + text.slice(query?.length).replace(/^[\w.]*}/, ''), head.length);
    setQuery(undefined);
    requestAnimationFrame(() => box.current?.setSelectionRange(head.length, head.length));
  }

  function onKeyDown(event: KeyboardEvent): void {
    listKeys.current?.onKeyDown(event);
    if (event.defaultPrevented || event.nativeEvent.isComposing) return;
    const asksForList =
      (event.key === ' ' && event.ctrlKey) ||
      (event.key === 'ArrowDown' && !event.altKey && !box.current?.closest('td'));
    if (event.key === 'Enter') return finish();
    if (event.key === 'Escape' && listKeys.current?.isShown) setQuery(undefined);
    else if (event.key === 'Escape' && unsent !== undefined) finish(value);
    else if (asksForList) setQuery('');
    else return;
    event.preventDefault();
  }

  // An input would drop the line breaks.
  if (/[\r\n]/.test(value)) {
    const { id, 'aria-label': label } = rest;
    return <textarea id={id} aria-label={label} value={value} onChange={({ target }) => onValue(target.value, true)} />;
  }
  return (
    <>
      <input
        ref={box}
        type={isSecret && !/^(\$|%%)/.test(text) ? 'password' : 'text'}
        role={hasOptions ? 'combobox' : undefined}
        aria-expanded={hasOptions ? query !== undefined : undefined}
        aria-controls={query === undefined ? undefined : listId}
        data-unsent={unsent === undefined ? undefined : ''}
        autoComplete={isSecret ? 'new-password' : 'off'}
        spellCheck={false}
        value={text}
        onChange={({ target }) => type(target.value, target.selectionStart ?? 0)}
        onClick={() => setQuery('')}
        onBlur={() => finish()}
        onKeyDown={onKeyDown}
        {...rest}
      />
      {query !== undefined && (
        <Completions
          ref={listKeys}
          id={listId}
          box={box}
          query={query}
          options={options}
          offer={offer}
          onChoose={complete}
        />
      )}
    </>
  );
}
