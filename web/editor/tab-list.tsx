import type { KeyboardEvent, ReactNode } from 'react';

export interface Tab<Name> {
  name: Name;
  count?: number;
  hasFault?: boolean;
}

interface TabListProps<Name> {
  label: string;
  tabs: Tab<Name>[];
  current: Name | undefined;
  onChoose: (name: Name) => void;
}

export function TabList<Name extends string>({ label, tabs, current, onChoose }: TabListProps<Name>): ReactNode {
  function onKeyDown({ key, currentTarget }: KeyboardEvent<HTMLElement>): void {
    const neighbour = { ArrowLeft: currentTarget.previousSibling, ArrowRight: currentTarget.nextSibling }[key];
    if (!(neighbour instanceof HTMLElement)) return;
    neighbour.focus();
    neighbour.click();
  }
  return (
    <div className="tab-list" role="tablist" aria-label={label}>
      {tabs.map(({ name, count, hasFault }) => (
        <button
          key={name}
          role="tab"
          className={hasFault ? 'has-fault' : undefined}
          aria-selected={name === current}
          tabIndex={name === (current ?? tabs[0].name) ? 0 : -1}
          onClick={() => onChoose(name)}
          onKeyDown={onKeyDown}
        >
          {name}
          {Boolean(count) && <span className="count">{count}</span>}
        </button>
      ))}
    </div>
  );
}
