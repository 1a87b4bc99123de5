import {
  use,
  useEffect,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  type KeyboardEvent,
  type ReactNode,
  type Ref,
  type RefObject,
} from 'react';
import { useListKeys } from '../list-keys.js';
import type { Offer, Option } from '../protocol.js';
import { useAnalysis } from '../state/analysis.js';
import { useOptions } from '../state/queries.js';
import { consentOf, setConsent, useEditor } from '../state/store.js';
import { SectionContext } from './form-context.js';

const MAX_SHOWN = 200;
const HEIGHT = 240;
const CONNECT: Option = { value: 'Ask the database…' };

export interface CompletionKeys {
  isShown: boolean;
  onKeyDown: (event: KeyboardEvent) => void;
}

interface CompletionsProps {
  ref: Ref<CompletionKeys>;
  id: string;
  box: RefObject<HTMLInputElement | null>;
  /** The text before the caret. */
  query: string;
  options?: Option[];
  offer?: Offer;
  /** `start` is where the reference begins, if the option is a variable. */
  onChoose: (value: string, start: number | undefined) => void;
}

function fitting(options: readonly Option[], query: string, searchesLabels: boolean): Option[] {
  const wanted = query.toLowerCase();
  const starts = ({ value }: Option): number => Number(value.toLowerCase().startsWith(wanted));
  const has = ({ value, label = '' }: Option): boolean =>
    `${value} ${searchesLabels ? label : ''}`.toLowerCase().includes(wanted);
  return options.filter(has).sort((a, b) => starts(b) - starts(a));
}

/** The list under a box for text. */
export function Completions({ ref, id, box, query, options = [], offer, onChoose }: CompletionsProps): ReactNode {
  const { variables } = useAnalysis();
  const { mayConnect } = useEditor(consentOf);
  const { data: offered, error } = useOptions(use(SectionContext).part, offer);
  const reference = /\$\{([^}]*)$/.exec(query);
  // Fields that are not known may come from a query.
  const needsDatabase =
    offer === 'schema' || offer === 'table' || offer === 'column' || (offer === 'field' && offered?.length === 0);
  const found = reference
    ? fitting(variables, reference[1], false)
    : fitting([...options, ...(offered ?? [])], query, !offer);
  const shown = [...found.slice(0, MAX_SHOWN), ...(needsDatabase && !mayConnect && !query ? [CONNECT] : [])];

  const choose = (index: number): void =>
    shown[index] === CONNECT ? setConsent({ mayConnect: true }) : onChoose(shown[index].value, reference?.index);
  const { active, setActive, onKeyDown, optionProps } = useListKeys(id, shown.length, choose, -1);
  const isVariable = reference !== null;
  useEffect(() => setActive(isVariable ? 0 : -1), [query, isVariable, setActive]);
  useImperativeHandle(ref, () => ({ onKeyDown, isShown: shown.length > 0 }));

  const list = useRef<HTMLUListElement>(null);
  useLayoutEffect(() => {
    const input = box.current;
    if (!input || !list.current) return;
    const { left, top, bottom, width } = input.getBoundingClientRect();
    const side =
      bottom + HEIGHT < innerHeight
        ? { top: `${bottom + 2}px`, bottom: '' }
        : { top: '', bottom: `${innerHeight - top + 2}px` };
    list.current.style.minWidth = `${width}px`;
    Object.assign(list.current.style, side, { left: `${Math.min(left, innerWidth - list.current.offsetWidth - 8)}px` });
    if (active >= 0) input.setAttribute('aria-activedescendant', `${id}-${active}`);
    return () => input.removeAttribute('aria-activedescendant');
  });

  return (
    <ul
      ref={list}
      id={id}
      className="completions"
      role="listbox"
      aria-label="Suggestions"
      tabIndex={-1}
      hidden={!shown.length && !error}
      style={{ maxHeight: HEIGHT }}
    >
      {shown.map((option, index) => (
        <li key={index} className={option === CONNECT ? 'link' : undefined} {...optionProps(index)}>
          {option.value.replace('${Internal.Entry.Current.Directory}', '.')} <small>{option.label}</small>
        </li>
      ))}
      {error && <li className="failed">{error.message}</li>}
    </ul>
  );
}
