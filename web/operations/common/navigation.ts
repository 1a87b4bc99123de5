import { useEffect } from 'react';
import { navigate, useSearch } from 'wouter/use-browser-location';
import { useSession } from './queries.js';

export const taskPath = (name: string): string => `/task?${new URLSearchParams({ name })}`;

export const runPath = (id: string): string => `/runs/${id}`;

export type Parameters = Record<string, string | undefined>;

/** The page's query, which holds what a link or the Back button should bring back. An empty value removes its name. */
export function useParameters(): [Parameters, (changes: Parameters) => void] {
  const parameters = Object.fromEntries(new URLSearchParams(useSearch()));
  function change(changes: Parameters): void {
    const all = { ...Object.fromEntries(new URLSearchParams(location.search)), ...changes };
    const query = new URLSearchParams(Object.entries(all).filter((pair): pair is [string, string] => Boolean(pair[1])));
    navigate(location.pathname + (query.size ? `?${query}` : ''), { replace: true });
  }
  return [parameters, change];
}

export function useTitle(title: string): void {
  const { isOffline } = useSession();
  useEffect(() => {
    document.title = `${isOffline ? 'No answer · ' : ''}${title} · samovar`;
  }, [title, isOffline]);
}
