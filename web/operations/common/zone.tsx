import { createContext, use, useMemo, useState, type ReactNode } from 'react';

const STORAGE_KEY = 'samovar zone';

interface Zone {
  zone: string;
  choices: string[];
  choose: (zone: string) => void;
  /** Gives `yyyy-MM-dd HH:mm:ss`. */
  format: (instant: number) => string;
}

const ZoneContext = createContext<Zone | undefined>(undefined);

export const useZone = (): Zone => use(ZoneContext) as Zone;

/** Swedish writes times as ISO 8601 does. A browser does not know all of Java's zones. */
function formatterFor(timeZone: string): Intl.DateTimeFormat | undefined {
  try {
    return new Intl.DateTimeFormat('sv', { timeZone, dateStyle: 'short', timeStyle: 'medium' });
  } catch {
    return undefined;
  }
}

/** Every time on the page is in one zone: the server's, the browser's or UTC. */
export function ZoneProvider({ serverZone, children }: { serverZone: string; children: ReactNode }): ReactNode {
  const [chosen, setChosen] = useState(localStorage.getItem(STORAGE_KEY));
  const value = useMemo((): Zone => {
    const choices = [...new Set([serverZone, Intl.DateTimeFormat().resolvedOptions().timeZone, 'UTC'])].filter(
      formatterFor,
    );
    const zone = choices.find((choice) => choice === chosen) ?? choices[0];
    const formatter = formatterFor(zone) as Intl.DateTimeFormat;
    function choose(choice: string): void {
      localStorage.setItem(STORAGE_KEY, choice);
      setChosen(choice);
    }
    return { zone, choices, choose, format: (instant) => formatter.format(instant) };
  }, [serverZone, chosen]);
  return <ZoneContext value={value}>{children}</ZoneContext>;
}

/** With `isBrief`, it leaves out today's date and whole seconds. */
export function Time({ at, isBrief }: { at: number; isBrief?: boolean }): ReactNode {
  const { zone, format } = useZone();
  const text = format(at);
  const today = format(Date.now()).slice(0, 10);
  return (
    <time dateTime={new Date(at).toISOString()} title={`${text} ${zone}`}>
      {isBrief ? text.replace(`${today} `, '').replace(/:00$/, '') : text}
    </time>
  );
}
