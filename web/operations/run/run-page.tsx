import { useQuery } from '@tanstack/react-query';
import { useRef, type ReactNode } from 'react';
import type { RunDetails } from '../../../src/service/server/protocol.js';
import { useParameters, useTitle } from '../common/navigation.js';
import { Pending } from '../common/pending.js';
import { apiQuery, polled } from '../common/queries.js';
import { isUnderway } from '../common/state.js';
import { Attempts } from './attempts.js';
import { callTree } from './call-tree.js';
import { FailureCard } from './failure-card.js';
import { FileTree } from './file-tree.js';
import { FileView } from './file-view.js';
import { LogView } from './log-view.js';
import { RunHead } from './run-head.js';
import './run.css';

const LIVE_MILLIS = 1000;

const mayChange = (run?: RunDetails): boolean =>
  !run || run.canStop || run.attempts.some(({ state }) => isUnderway(state));

export function RunPage({ id }: { id: string }): ReactNode {
  const { data: run, error } = useQuery({
    ...apiQuery<RunDetails>(`runs/${id}`),
    ...polled,
    refetchInterval: ({ state }) => mayChange(state.data) && LIVE_MILLIS,
  });
  const [{ file }, change] = useParameters();
  const log = useRef<HTMLElement>(null);
  useTitle(run ? `${run.task} ${run.businessDate}: ${run.state}` : 'Run');
  if (!run) return <Pending error={error} />;

  const tree = callTree(run.files);
  const branchOf = (path?: string): (typeof tree)[number] | undefined => tree.find((each) => each.file.file === path);
  const shown = branchOf(file) ?? branchOf(run.failure?.file) ?? tree[0];
  const showFile = (path: string): void => change({ file: path });
  function showLog(step?: string): void {
    change({ step, text: undefined, errors: undefined, offset: undefined, line: undefined });
    log.current?.scrollIntoView();
    log.current?.focus();
  }

  return (
    <>
      <RunHead run={run} />
      <Attempts run={run} />
      {run.failure && run.state !== 'stopped' && (
        <FailureCard
          run={run}
          failure={run.failure}
          branch={branchOf(run.failure.file)}
          onFile={showFile}
          onLog={showLog}
        />
      )}
      <section className="card anatomy" aria-label="Jobs and transformations">
        {tree.length > 1 && <FileTree tree={tree} shown={shown} onFile={showFile} />}
        <FileView run={run} file={shown.file} onFile={showFile} onLog={showLog} />
      </section>
      <LogView run={run} ref={log} />
    </>
  );
}
