import { useState, type ReactNode } from 'react';

const LEAST = 120;
const KEY_STEP = 40;

/** A size in pixels that this browser remembers. */
export function useSize(name: string, usual: number): [number, (size: number) => void] {
  const [size, setSize] = useState(() => Number(localStorage.getItem(name)) || usual);
  function change(wanted: number): void {
    setSize(Math.max(LEAST, wanted));
    localStorage.setItem(name, String(Math.max(LEAST, wanted)));
  }
  return [size, change];
}

interface SplitterProps {
  label: string;
  /** The edge of the window that the pane is at. */
  edge: 'right' | 'bottom';
  size: number;
  onSize: (size: number) => void;
}

export function Splitter({ label, edge, size, onSize }: SplitterProps): ReactNode {
  const growth: Partial<Record<string, number>> = { ArrowLeft: 1, ArrowUp: 1, ArrowRight: -1, ArrowDown: -1 };
  return (
    <div
      className={`splitter ${edge}`}
      role="separator"
      tabIndex={0}
      aria-label={label}
      aria-orientation={edge === 'right' ? 'vertical' : 'horizontal'}
      aria-valuenow={size}
      aria-valuemax={Math.max(innerWidth, size)}
      onKeyDown={({ key }) => onSize(size + KEY_STEP * (growth[key] ?? 0))}
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={({ currentTarget, pointerId, clientX, clientY }) => {
        if (currentTarget.hasPointerCapture(pointerId))
          onSize(edge === 'right' ? innerWidth - clientX : innerHeight - clientY);
      }}
    />
  );
}
