import { ScrollText } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunFile } from '../../../src/service/server/protocol.js';
import { IconButton } from '../common/icon-button.js';
import { StateIcon } from '../common/state.js';
import { count, duration } from '../common/words.js';

const counterNames = ['read', 'written', 'input', 'output', 'updated', 'rejected'] as const;

interface PartTableProps {
  file: RunFile;
  onFile: (file: string) => void;
  onLog: (step: string) => void;
}

/** The steps or entries of a file. A counter that is 0 for all has no column. */
export function PartTable({ file: { isJob, parts }, onFile, onLog }: PartTableProps): ReactNode {
  const shownCounters = counterNames.filter((name) => parts.some(({ counters }) => counters?.[name]));
  const longest = Math.max(...parts.map(({ seconds }) => seconds));
  return (
    <div className="scroller">
      <table className="parts">
        <thead>
          <tr>
            <th>{isJob ? 'Entry' : 'Step'}</th>
            {isJob && <th className="number">Runs</th>}
            {shownCounters.map((name) => (
              <th key={name} className="number">
                {name}
              </th>
            ))}
            <th className="number">{isJob ? 'Took' : 'Busy'}</th>
            <td className="share wide-only" />
            <th>
              <span className="unseen">Log</span>
            </th>
          </tr>
        </thead>
        <tbody>
          {parts.map(({ name, state, seconds, runs = 0, counters, children }) => (
            <tr key={name}>
              <th scope="row">
                <div className="part-name">
                  <StateIcon state={state} />
                  <span>{name}</span>
                  {children.map((child) => (
                    <button key={child} className="link" title={child} onClick={() => onFile(child)}>
                      {child.split(/[\\/]/).at(-1)}
                    </button>
                  ))}
                </div>
              </th>
              {isJob && <td className="number">{count(runs)}</td>}
              {shownCounters.map((counter) => (
                <td key={counter} className="number">
                  {counters?.[counter] ? count(counters[counter]) : ''}
                </td>
              ))}
              <td className="number">{duration(seconds)}</td>
              <td className="share wide-only">
                <span style={{ width: `${longest && (100 * seconds) / longest}%` }} />
              </td>
              <td className="to-log">
                <IconButton icon={ScrollText} label={`Log of ${name}`} onClick={() => onLog(name)} />
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
