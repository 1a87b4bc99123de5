import { Search } from 'lucide-react';
import { useEffect, useEffectEvent, useState, type ReactNode } from 'react';

const TYPING_MILLIS = 250;

interface SearchBoxProps {
  label: string;
  value: string;
  onSearch: (text: string) => void;
}

/** It searches once the typing pauses, and follows a `value` that changes for another reason. */
export function SearchBox({ label, value, onSearch }: SearchBoxProps): ReactNode {
  const [typed, setTyped] = useState<string>();
  const search = useEffectEvent((text: string) => {
    onSearch(text);
    setTyped(undefined);
  });
  useEffect(() => {
    if (typed === undefined) return;
    const timer = setTimeout(() => search(typed), TYPING_MILLIS);
    return () => clearTimeout(timer);
  }, [typed]);
  return (
    <span className="search-box">
      <Search />
      <input
        type="search"
        aria-label={label}
        placeholder={label}
        value={typed ?? value}
        onChange={(event) => setTyped(event.target.value)}
      />
    </span>
  );
}
