import { useState, type ReactNode } from 'react';
import { useLocation } from 'wouter';
import type { Day } from '../../../src/service/server/protocol.js';
import { runPath } from '../common/navigation.js';

interface TrendChartProps {
  title: string;
  days: Day[];
  figure: 'seconds' | 'rows';
  format: (value: number) => string;
}

/** A bar for each date, and a line at the median of the successes. The list of runs has the same figures as text. */
export function TrendChart({ title, days, figure, format }: TrendChartProps): ReactNode {
  const [, navigate] = useLocation();
  const [pointed, setPointed] = useState<Day>();
  const valuesOf = (some: Day[]): number[] => some.flatMap(({ run }) => run?.[figure] ?? []);
  const most = Math.max(0, ...valuesOf(days));
  const successes = valuesOf(days.filter(({ state }) => state === 'succeeded')).sort((a, b) => a - b);
  const median = successes.at(Math.floor(successes.length / 2));
  const heightOf = (value: number): string => `${most && (100 * value) / most}%`;
  const summary = median === undefined ? 'no success' : `median ${format(median)}, most ${format(most)}`;
  return (
    <figure className="trend">
      <figcaption>
        <strong>{title}</strong>
        <span className="muted">
          {pointed?.run ? `${pointed.date}: ${format(pointed.run[figure])}, ${pointed.state}` : summary}
        </span>
      </figcaption>
      <div
        className="bars"
        role="img"
        aria-label={`${title} by date: ${summary}`}
        onMouseLeave={() => setPointed(undefined)}
      >
        {days.map((day) => (
          <div
            key={day.date}
            onMouseEnter={() => setPointed(day)}
            onClick={() => day.run && navigate(runPath(day.run.id))}
          >
            {day.run && <span className={`bar ${day.state}`} style={{ height: heightOf(day.run[figure]) }} />}
          </div>
        ))}
        {median !== undefined && <span className="median" style={{ bottom: heightOf(median) }} />}
      </div>
      <div className="axis muted">
        {[0, Math.floor(days.length / 2), days.length - 1].map((index) => (
          <span key={index}>{days[index].date}</span>
        ))}
      </div>
    </figure>
  );
}
