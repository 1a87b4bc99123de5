import { ChevronDown, ChevronUp } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { Finding, worstOf } from '../finding.js';
import { useAnalysis } from '../state/analysis.js';
import { useRun } from '../state/queries.js';
import { select, selectedNode, setState, useEditor, useFile, type DockTab } from '../state/store.js';
import { Splitter, useSize } from '../splitter.js';
import { TabList, type Tab } from '../tab-list.js';
import { Rows } from './rows.js';
import './dock.css';

const SEVERITIES = ['error', 'warning', 'note'];

/** The pane under the canvas. */
export function Dock(): ReactNode {
  const { kind } = useFile();
  const { findings } = useAnalysis();
  const [height, setHeight] = useSize('dock height', 230);
  const chosen = useEditor(({ dock }) => dock);
  const tabs: Tab<DockTab>[] = [
    ...(kind === 'job' ? [] : [{ name: 'Rows' as const }, { name: 'Fields' as const }]),
    {
      name: 'Findings',
      count: findings.filter(({ severity }) => severity !== 'note').length,
      hasFault: worstOf(findings) === 'error',
    },
    { name: 'Log' },
  ];
  const current = chosen && (tabs.find(({ name }) => name === chosen) ?? tabs[0]).name;

  return (
    <section className="dock" aria-label="Results" style={{ height: current && height }}>
      {current && <Splitter label="Height of the results" edge="bottom" size={height} onSize={setHeight} />}
      <header>
        <TabList label="Results" tabs={tabs} current={current} onChoose={(dock) => setState({ dock })} />
        <button
          className="quiet"
          aria-label={current ? 'Hide the results' : 'Show the results'}
          onClick={() => setState({ dock: current ? undefined : tabs[0].name })}
        >
          {current ? <ChevronDown /> : <ChevronUp />}
        </button>
      </header>
      {current === 'Rows' && <Rows />}
      {current === 'Fields' && <Fields />}
      {current === 'Findings' && <Findings />}
      {current === 'Log' && <Log />}
    </section>
  );
}

function Fields(): ReactNode {
  const node = useEditor(selectedNode);
  const fields = useAnalysis().fields[node?.id ?? ''];
  if (!node) return <p className="empty">Select a step to see the fields that it puts out.</p>;
  if (!fields)
    return (
      <p className="empty">Its fields are not known. While previews are on, the databases are asked for theirs.</p>
    );
  const size = (value: number): number | string => (value < 0 ? '' : value);
  return (
    <div className="scroller" tabIndex={0}>
      <table aria-label={`Fields of ${node.name}`}>
        <thead>
          <tr>
            {['Name', 'Type', 'Length', 'Precision', 'Format'].map((heading) => (
              <th key={heading}>{heading}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {fields.map(({ name, type, length, precision, mask }, index) => (
            <tr key={index}>
              {[name, type, size(length), size(precision), mask].map((cell, column) => (
                <td key={column}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

function Findings(): ReactNode {
  const { nodes } = useFile();
  const findings = useAnalysis().findings.toSorted(
    (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
  );
  if (!findings.length) return <p className="empty">samovar check finds nothing wrong with this file.</p>;
  return (
    <div className="scroller padded" tabIndex={0}>
      {findings.map((finding, index) => {
        const node = nodes.find(({ id }) => id === finding.part);
        return (
          <Finding key={index} finding={finding}>
            {node && (
              <button className="link" onClick={() => select(node.id)}>
                {node.name}
              </button>
            )}
          </Finding>
        );
      })}
    </div>
  );
}

const STATE_WORDS = {
  running: 'Running for',
  succeeded: 'Succeeded in',
  failed: 'Failed after',
  stopped: 'Stopped after',
};

function Log(): ReactNode {
  const run = useRun().data;
  const lines = useRef<HTMLPreElement>(null);
  const isAtEnd = useRef(true);
  useEffect(() => {
    if (isAtEnd.current) lines.current?.scrollTo({ top: lines.current.scrollHeight });
  }, [run?.log]);
  if (!run) return <p className="empty">Run the file to see its log here, and its counts on the canvas.</p>;
  return (
    <>
      <p className="status-line">
        <b className={run.state}>
          {STATE_WORDS[run.state]} {run.seconds.toFixed(1)} s
        </b>
        {run.state === 'failed' && <span>{run.failure}</span>}
      </p>
      <pre
        ref={lines}
        className="scroller padded"
        role="log"
        tabIndex={0}
        onScroll={({ currentTarget: box }) =>
          (isAtEnd.current = box.scrollHeight - box.scrollTop - box.clientHeight < 20)
        }
      >
        {run.droppedLines > 0 && (
          <div className="muted">{run.droppedLines.toLocaleString()} earlier lines are left out.</div>
        )}
        {run.log.map(({ text, isError }, index) => (
          <div key={run.droppedLines + index} className={isError ? 'failed' : undefined}>
            {text}
          </div>
        ))}
      </pre>
    </>
  );
}
