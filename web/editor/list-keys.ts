import { useEffect, useState, type ComponentProps, type KeyboardEvent } from 'react';

interface ListKeys {
  /** The index of the option that Enter chooses, or -1. */
  active: number;
  setActive: (index: number) => void;
  onKeyDown: (event: KeyboardEvent) => void;
  optionProps: (index: number) => ComponentProps<'li'>;
}

/** Lets a box for text, which keeps the focus, move through a list of options. */
export function useListKeys(id: string, count: number, choose: (index: number) => void, first: number): ListKeys {
  const [wanted, setActive] = useState(first);
  const active = Math.min(wanted, count - 1);
  useEffect(() => {
    document.getElementById(`${id}-${active}`)?.scrollIntoView({ block: 'nearest' });
  }, [id, active]);

  function onKeyDown(event: KeyboardEvent): void {
    if (!count || event.nativeEvent.isComposing) return;
    if (event.key === 'ArrowDown') setActive((active + 1) % count);
    else if (event.key === 'ArrowUp') setActive((Math.max(active, 0) + count - 1) % count);
    else if (event.key === 'Enter' && active >= 0) choose(active);
    else return;
    event.preventDefault();
  }

  const optionProps = (index: number): ComponentProps<'li'> => ({
    id: `${id}-${index}`,
    role: 'option',
    'aria-selected': index === active,
    onMouseDown: (event) => event.preventDefault(),
    onClick: () => choose(index),
  });
  return { active, setActive, onKeyDown, optionProps };
}
