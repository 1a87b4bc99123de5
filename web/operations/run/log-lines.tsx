import type { ReactNode } from 'react';
import type { LogLine } from '../../../src/service/server/protocol.js';
import { escapeRegExp } from '../../../src/values/text.js';
import { useZone } from '../common/zone.js';

interface LogLinesProps {
  lines: LogLine[];
  /** The text to mark. */
  searched?: string;
  currentLine?: number;
  /** With it, each line's number is a button. */
  onLine?: (number: number) => void;
}

function marked(text: string, searched?: string): ReactNode {
  if (!searched) return text;
  const parts = text.split(new RegExp(`(${escapeRegExp(searched)})`, 'i'));
  return parts.map((part, i) => (i % 2 ? <mark key={i}>{part}</mark> : part));
}

export function LogLines({ lines, searched, currentLine, onLine }: LogLinesProps): ReactNode {
  const { zone, format } = useZone();
  return (
    <div className="log-lines">
      {lines.map(({ number, time, text, isError }) => {
        const stamp = time === undefined ? '' : format(time);
        return (
          <div
            key={number}
            className={isError ? 'error' : undefined}
            aria-current={number === currentLine || undefined}
          >
            {onLine ? (
              <button
                className="link"
                aria-label={`Show line ${number} in the whole log`}
                onClick={() => onLine(number)}
              >
                {number}
              </button>
            ) : (
              <span className="muted">{number}</span>
            )}
            <span className="muted" title={`${stamp} ${zone}`}>
              {stamp.slice(11)}
            </span>
            <span>
              {isError && <strong>ERROR </strong>}
              {marked(text, searched)}
            </span>
          </div>
        );
      })}
    </div>
  );
}
