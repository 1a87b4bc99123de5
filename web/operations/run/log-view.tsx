import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChevronFirst, ChevronLast, ChevronLeft, ChevronRight, Download, X } from 'lucide-react';
import { useLayoutEffect, useRef, useState, type ReactNode, type Ref } from 'react';
import type { LogPage, RunDetails } from '../../../src/service/server/protocol.js';
import { IconButton } from '../common/icon-button.js';
import { useParameters, type Parameters } from '../common/navigation.js';
import { Pending } from '../common/pending.js';
import { apiQuery } from '../common/queries.js';
import { SearchBox } from '../common/search-box.js';
import { count, plural } from '../common/words.js';
import { LogLines } from './log-lines.js';

const PAGE_LINES = 200;
const LINES_BEFORE = 20;
const TAIL_MILLIS = 1000;
/** A search reads the whole log, so it is repeated less often. */
const SEARCH_MILLIS = 4000;
/** The reader counts as being at the end within so many pixels of it. */
const NEAR_END = 4;

/** A run's log, a page at a time. It starts at the end and follows it, and a search starts at its first match. */
export function LogView({ run, ref }: { run: RunDetails; ref: Ref<HTMLElement> }): ReactNode {
  const [{ text, step, errors, offset, line }, change] = useParameters();
  const isFiltered = Boolean(text ?? step ?? errors);
  const isLive = run.state === 'running' || run.state === 'waiting';
  const [isAtEnd, setIsAtEnd] = useState(true);
  // The last lines would move away under a reader who has scrolled up.
  const isPolled = isLive && (isAtEnd || offset !== undefined);
  // The server ignores `version`, which has the lines read once more when the run has ended.
  const version = isLive ? undefined : 'last';
  const {
    data: page,
    error,
    isPlaceholderData,
  } = useQuery({
    ...apiQuery<LogPage>(`runs/${run.id}/log`, { text, step, errors, offset, limit: PAGE_LINES, version }),
    placeholderData: keepPreviousData,
    refetchInterval: isPolled && (isFiltered ? SEARCH_MILLIS : TAIL_MILLIS),
  });

  const box = useRef<HTMLDivElement>(null);
  const scrolledView = useRef('');
  const view = JSON.stringify([text, step, errors, offset, line]);
  useLayoutEffect(() => {
    if (!page || isPlaceholderData || !box.current) return;
    const isNew = view !== scrolledView.current;
    scrolledView.current = view;
    const current = box.current.querySelector<HTMLElement>('[aria-current]');
    if (offset === undefined && (isNew || isAtEnd)) box.current.scrollTop = box.current.scrollHeight;
    else if (isNew) box.current.scrollTop = current ? current.offsetTop - box.current.clientHeight / 3 : 0;
  }, [page, isPlaceholderData, view, offset, isAtEnd]);

  const filter = (changes: Parameters): void => change({ offset: '0', line: undefined, ...changes });
  function showInWhole(number: number): void {
    const place = { offset: String(Math.max(0, number - 1 - LINES_BEFORE)), line: String(number) };
    change({ text: undefined, step: undefined, errors: undefined, ...place });
    box.current?.focus();
  }

  return (
    <section className="card log" aria-label="Log" tabIndex={-1} ref={ref}>
      <header>
        <h2>Log</h2>
        <SearchBox label="Search the log" value={text ?? ''} onSearch={(typed) => filter({ text: typed })} />
        <label className="choice">
          <input
            type="checkbox"
            checked={Boolean(errors)}
            onChange={({ target }) => filter({ errors: target.checked ? 'true' : '' })}
          />
          Errors only
        </label>
        {step && (
          <button
            className="chip"
            aria-label={`Show more than the lines of ${step}`}
            onClick={() => change({ step: '', offset: '' })}
          >
            <span>{step}</span>
            <X />
          </button>
        )}
        <a className="push with-icon" href={`/runs/${run.id}/log`} download={`${run.task}-${run.businessDate}.log`}>
          <Download />
          Download
        </a>
      </header>
      <div
        className="log-box"
        role="group"
        aria-label="Lines of the log"
        tabIndex={0}
        ref={box}
        onScroll={({ currentTarget: { scrollHeight, scrollTop, clientHeight } }) => {
          setIsAtEnd(scrollHeight - scrollTop - clientHeight < NEAR_END);
        }}
      >
        {!page && <Pending error={error} />}
        {page && !page.lines.length && <p className="empty">{isFiltered ? 'No line matches.' : 'The log is empty.'}</p>}
        {page && (
          <LogLines
            lines={page.lines}
            searched={text}
            currentLine={Number(line)}
            onLine={isFiltered ? showInWhole : undefined}
          />
        )}
      </div>
      {page && page.lines.length > 0 && (
        <Pager
          page={page}
          isFiltered={isFiltered}
          onOffset={(to) => change({ offset: to?.toString(), line: undefined })}
        />
      )}
    </section>
  );
}

interface PagerProps {
  page: LogPage;
  isFiltered: boolean;
  /** No offset stands for the end. */
  onOffset: (offset?: number) => void;
}

function Pager({ page: { lines, offset, matches, total }, isFiltered, onOffset }: PagerProps): ReactNode {
  const end = offset + lines.length;
  return (
    <footer>
      <span role={isFiltered ? 'status' : undefined}>
        {isFiltered ? `${count(matches)} of ${plural(total, 'line')} match` : plural(total, 'line')}
      </span>
      {lines.length < matches && (
        <div className="actions push">
          <IconButton icon={ChevronFirst} label="First lines" isDisabled={!offset} onClick={() => onOffset(0)} />
          <IconButton
            icon={ChevronLeft}
            label="Earlier lines"
            isDisabled={!offset}
            onClick={() => onOffset(Math.max(0, offset - PAGE_LINES))}
          />
          {count(offset + 1)} to {count(end)}
          <IconButton
            icon={ChevronRight}
            label="Later lines"
            isDisabled={end >= matches}
            onClick={() => onOffset(end)}
          />
          <IconButton icon={ChevronLast} label="Last lines" onClick={() => onOffset()} />
        </div>
      )}
    </footer>
  );
}
