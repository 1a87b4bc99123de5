import { useId, useState, type ReactNode } from 'react';
import { useListKeys } from '../list-keys.js';

export interface Choice {
  name: string;
  /** Shown under the name, and searched too. */
  detail?: string;
  /** Shown at the right. */
  aside?: ReactNode;
  icon?: ReactNode;
  heading?: string;
  choose: () => void;
}

const MAX_SHOWN = 300;

/** Those that have all the words, and first those whose names fit best. */
function matching(choices: Choice[], query: string): Choice[] {
  const wanted = query.trim().toLowerCase();
  if (!wanted) return choices;
  const hasWords = (text: string): boolean => wanted.split(/\s+/).every((word) => text.includes(word));
  const ranked = choices.map((choice) => {
    const name = choice.name.toLowerCase();
    const all = `${name} ${choice.heading ?? ''} ${choice.detail ?? ''}`.toLowerCase();
    return { choice, rank: [name === wanted, name.startsWith(wanted), hasWords(name), hasWords(all)].indexOf(true) };
  });
  return ranked
    .filter(({ rank }) => rank >= 0)
    .sort((a, b) => a.rank - b.rank || a.choice.name.length - b.choice.name.length)
    .map(({ choice }) => choice);
}

/** A list to search and choose from. It has no choices while they load. */
export function Chooser({ label, choices }: { label: string; choices: Choice[] | undefined }): ReactNode {
  const id = useId();
  const [query, setQuery] = useState('');
  const found = matching(choices ?? [], query);
  const shown = found.slice(0, MAX_SHOWN);
  const { active, setActive, onKeyDown, optionProps } = useListKeys(
    id,
    shown.length,
    (index) => shown[index].choose(),
    0,
  );

  return (
    <div className="chooser">
      <input
        autoFocus
        role="combobox"
        aria-label={label}
        aria-expanded
        aria-controls={id}
        aria-activedescendant={shown.length ? `${id}-${active}` : undefined}
        placeholder={label}
        value={query}
        onKeyDown={onKeyDown}
        onChange={({ target }) => {
          setQuery(target.value);
          setActive(0);
        }}
      />
      <ul id={id} role="listbox" aria-label={label} tabIndex={-1}>
        {shown.map(({ name, detail, aside, icon, heading }, index) => (
          <li
            key={index}
            data-heading={query || heading === shown[index - 1]?.heading ? undefined : heading}
            {...optionProps(index)}
          >
            {icon}
            <span className="words">
              <b>{name}</b>
              {detail && <small>{detail}</small>}
            </span>
            <span className="muted">{aside}</span>
          </li>
        ))}
      </ul>
      {!shown.length && <p className="muted">{choices ? 'Nothing fits.' : 'Loading…'}</p>}
      {found.length > MAX_SHOWN && <p className="muted">Type to search {found.length - MAX_SHOWN} more.</p>}
    </div>
  );
}
