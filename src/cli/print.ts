import { logFlow } from '../io/process/log-flow.js';
import { formatLogLine, type LogSink } from '../sdk/log.js';

const MAX_UNREAD_BYTES = 1 << 20;
const opened = new Set<NodeJS.WriteStream>();

/** Writes to a standard stream. Once its reader has gone, the text is dropped. */
export function print(text: string, stream: NodeJS.WriteStream = process.stdout): void {
  flushLog();
  if (!opened.has(stream)) {
    const release = (): void => logFlow.release(stream);
    opened.add(stream.on('error', release).on('drain', release));
  }
  if (!stream.writable) return;
  stream.write(text);
  if (stream.writableLength > MAX_UNREAD_BYTES) logFlow.hold(stream);
}

/**
 * If more log lines than this come within this time, they are written together. One write for each line would take
 * longer than a small run.
 */
const BURST = { lines: 16, millis: 20, maxCharacters: 1 << 16 };
let burstLines = 0;
let gathered = '';

function flushLog(): void {
  const text = gathered;
  gathered = '';
  if (text) print(text);
}

function endBurst(): void {
  burstLines = 0;
  flushLog();
}

process.on('exit', flushLog);

export const consoleSink: LogSink = (line) => {
  if (line.level === 'Error') return print(formatLogLine(line), process.stderr);
  if (burstLines === 0) setTimeout(endBurst, BURST.millis).unref();
  burstLines++;
  gathered += formatLogLine(line);
  if (burstLines <= BURST.lines || gathered.length > BURST.maxCharacters) flushLog();
};

/** The log of a command whose standard output is its result. */
export const stderrSink: LogSink = (line) => print(formatLogLine(line), process.stderr);

/** Calls `done` when all output has been flushed, or cannot be. */
export function afterPrinting(done: () => void): void {
  flushLog();
  const busy = [...opened].find((stream) => stream.writable && stream.writableLength > 0);
  if (busy) busy.write('', () => afterPrinting(done));
  else done();
}
