import type { PipelineSink, Session } from './session.js';
import type { Completion, RowSink, Statement } from './statement.js';

export type Querier = Pick<Session, 'run' | 'framing'>;

interface Request {
  statement: Statement;
  sink: RowSink | undefined;
}

/** Runs queries in order. If it can, it sends them all in one round trip. */
export async function runAll(session: Querier & Pick<Session, 'pipeline'>, requests: Request[]): Promise<Completion[]> {
  const { pipeline } = session;
  const completions: Completion[] = [];
  const groups = requests.flatMap(({ statement }) => pipeline?.prepare(statement) ?? []).map((each) => [each]);
  const sink: PipelineSink = {
    columns: (columns) => requests[completions.length].sink?.columns(columns),
    rows: (chunk) => requests[completions.length].sink?.rows(chunk),
    done: (count) => completions.push({ count }),
  };
  if (pipeline && groups.length > 1 && groups.length === requests.length) await pipeline.run(groups, sink, false);
  for (const { statement, sink } of requests.slice(completions.length))
    completions.push(await session.run(statement, sink));
  return completions;
}

/**
 * Lets several queries be asked for at once. They then share a round trip, if the session has a pipeline. If one fails,
 * all that were asked for with it or after it fail too.
 */
export function sharingTrips(session: Querier & Pick<Session, 'pipeline'>): Querier {
  const waiting: Request[] = [];
  let trip = Promise.resolve<Completion[]>([]);
  return {
    framing: session.framing,
    async run(statement, sink) {
      const place = waiting.push({ statement, sink }) - 1;
      if (!place) trip = trip.then(() => runAll(session, waiting.splice(0)));
      return (await trip)[place];
    },
  };
}
