import { tsvParseRows } from 'd3-dsv';
import { ArrowDown, ArrowUp, X } from 'lucide-react';
import { memo, useCallback, useRef, useState, type ClipboardEvent, type KeyboardEvent, type ReactNode } from 'react';
import type { SettingView, Values } from '../protocol.js';
import { Control, isOn } from './control.js';

const FIRST_ROWS = 150;
const BLANK: Values = {};

export interface GridProps {
  label: string;
  columns: SettingView[];
  rows: readonly Values[];
  onRows: (rows: readonly Values[], isTyped?: boolean) => void;
  /** Without it, a change to a cell is one to the rows. */
  onCell?: (index: number, tag: string, value: string | boolean, isTyped?: boolean) => void;
  /** The cells that have findings, as `[index]/tag`. */
  invalid?: string[];
}

export const moved = <T,>(items: readonly T[], from: number, to: number): T[] =>
  items.toSpliced(from, 1).toSpliced(to, 0, items[from]);

/** A spreadsheet has the words that a person reads, where the file may have codes. */
function writtenOf({ control, options }: SettingView, value: string | boolean): string {
  if (typeof value === 'boolean' || (control === 'flag' && value))
    return value === true || isOn(String(value)) ? 'Y' : 'N';
  const isChosen = (word = ''): boolean => control === 'choice' && word.toLowerCase() === value.trim().toLowerCase();
  return options?.find((option) => isChosen(option.value) || isChosen(option.label ?? option.value))?.value ?? value;
}

function cellOf(target: EventTarget): { index: number; column: number } | undefined {
  const cell = (target as Element).closest('td');
  return cell
    ? { index: (cell.parentElement as HTMLTableRowElement).sectionRowIndex, column: cell.cellIndex - 1 }
    : undefined;
}

/** A list's items as rows. Typing into the blank row at its end adds an item. */
export function Grid(props: GridProps): ReactNode {
  const { label, columns, rows, onRows, invalid = [] } = props;
  const body = useRef<HTMLTableSectionElement>(null);
  const [isWhole, setWhole] = useState(rows.length <= FIRST_ROWS);
  // The rows are given callbacks that never change, so that typing in one draws no other.
  const latest = useRef(props);
  latest.current = props;

  const change = useCallback((index: number, column: SettingView, value: string | boolean, isTyped?: boolean) => {
    const { rows, onRows, onCell } = latest.current;
    if (onCell && index < rows.length) onCell(index, column.tag, value, isTyped);
    else onRows(rows.toSpliced(index, 1, { ...rows[index], [column.tag]: writtenOf(column, value) }), isTyped);
  }, []);
  const place = useCallback((index: number, to?: number) => {
    const { rows, onRows } = latest.current;
    if (to === undefined) onRows(rows.toSpliced(index, 1));
    else if (index < rows.length && to >= 0 && to < rows.length) onRows(moved(rows, index, to));
  }, []);

  function onPaste(event: ClipboardEvent): void {
    const start = cellOf(event.target);
    const text = event.clipboardData.getData('text/plain');
    if (!start || !/[\t\n]/.test(text)) return;
    event.preventDefault();
    (event.target as HTMLElement).blur();
    const pasted = [...rows];
    for (const [down, cells] of tsvParseRows(text).entries()) {
      const filled = columns
        .slice(start.column, start.column + cells.length)
        .map((column, i) => [column.tag, writtenOf(column, cells[i])] as const);
      pasted[start.index + down] = { ...pasted[start.index + down], ...Object.fromEntries(filled) };
    }
    onRows(pasted);
    (event.target as HTMLElement).focus();
  }

  function onKeyDown(event: KeyboardEvent): void {
    const cell = cellOf(event.target);
    const step = { ArrowUp: -1, ArrowDown: 1, Enter: 1 }[event.key];
    if (!cell || !step || event.defaultPrevented || !(event.altKey || event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    if (event.altKey) place(cell.index, cell.index + step);
    requestAnimationFrame(() =>
      body.current?.rows[cell.index + step]?.cells[cell.column + 1]
        .querySelector<HTMLElement>('input, select, button')
        ?.focus(),
    );
  }

  const shown = isWhole ? [...rows, BLANK] : rows.slice(0, FIRST_ROWS);
  return (
    <div className="grid" onPaste={onPaste} onKeyDown={onKeyDown}>
      <table aria-label={label}>
        <thead>
          <tr>
            <th>#</th>
            {columns.map(({ label, about }, column) => (
              <th key={column} title={about}>
                {label}
              </th>
            ))}
            <td />
          </tr>
        </thead>
        <tbody ref={body}>
          {shown.map((row, index) => (
            <GridRow
              key={index}
              index={index}
              row={row}
              columns={columns}
              change={change}
              place={place}
              invalid={invalid.filter((path) => path.startsWith(`[${index}]`)).join('\n')}
            />
          ))}
        </tbody>
      </table>
      {!isWhole && (
        <button className="link" onClick={() => setWhole(true)}>
          Show all {rows.length} rows
        </button>
      )}
    </div>
  );
}

interface GridRowProps {
  index: number;
  row: Values;
  columns: SettingView[];
  invalid: string;
  change: (index: number, column: SettingView, value: string | boolean, isTyped?: boolean) => void;
  /** Moves a row, or without a place removes it. */
  place: (index: number, to?: number) => void;
}

const GridRow = memo(function GridRow({ index, row, columns, invalid, change, place }: GridRowProps) {
  const number = index + 1;
  return (
    <tr className={row === BLANK ? 'blank' : undefined}>
      <th scope="row">{row === BLANK ? '+' : number}</th>
      {columns.map((column, i) => (
        <td key={i}>
          <Control
            setting={column}
            label={`${column.label} ${number}`}
            value={(row[column.tag] as string | undefined) ?? ''}
            onValue={(value, isTyped) => change(index, column, value, isTyped)}
            isInvalid={invalid.split('\n').includes(`[${index}]/${column.tag}`)}
          />
        </td>
      ))}
      <td className="actions">{row !== BLANK && <ItemButtons name={`row ${number}`} index={index} place={place} />}</td>
    </tr>
  );
});

export function ItemButtons({
  name,
  index,
  place,
}: { name: string } & Pick<GridRowProps, 'index' | 'place'>): ReactNode {
  return (
    <span className="item-buttons">
      <button
        className="quiet"
        tabIndex={-1}
        aria-label={`Move ${name} up`}
        title="Move up (Alt+↑)"
        onClick={() => place(index, index - 1)}
      >
        <ArrowUp />
      </button>
      <button
        className="quiet"
        tabIndex={-1}
        aria-label={`Move ${name} down`}
        title="Move down (Alt+↓)"
        onClick={() => place(index, index + 1)}
      >
        <ArrowDown />
      </button>
      <button className="quiet" aria-label={`Remove ${name}`} title="Remove" onClick={() => place(index)}>
        <X />
      </button>
    </span>
  );
}
