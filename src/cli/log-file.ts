import { once } from 'node:events';
import { createWriteStream } from 'node:fs';
import winston from 'winston';
import { cannotWrite } from '../io/streams/write-error.js';
import { formatLogLine, type LogSink } from '../sdk/log.js';
import { print } from './print.js';

export interface LogFile {
  sink: LogSink;
  close(): Promise<void>;
}

/** Appends log lines to a file. */
export async function openLogFile(file: string): Promise<LogFile> {
  const stream = createWriteStream(file, { flags: 'a' });
  await once(stream, 'open');
  // A full disk cuts the log file short but does not fail the run. The console still gets every line.
  stream.on('error', (error) => print(`${cannotWrite(file, error).message}\n`, process.stderr));
  const logger = winston.createLogger({
    format: winston.format.printf(({ message }) => message as string),
    transports: [new winston.transports.Stream({ stream, eol: '\n' })],
  });
  return {
    sink: (line) => logger.info(formatLogLine(line).slice(0, -1)),
    async close() {
      await once(logger.end(), 'finish');
      await new Promise((resolve) => stream.end(resolve));
    },
  };
}
