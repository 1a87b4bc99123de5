import { maskSecrets } from '../project/secrets.js';
import { attempt } from '../values/errors.js';
import { logLevels, type LogLevel } from '../values/log-levels.js';
import { platform } from '../values/platform.js';
import { zoneNamed } from '../values/zone.js';

export { logLevels, type LogLevel };

export interface LogLine {
  time: number;
  level: LogLevel;
  /** The job, transformation, entry or step copy that speaks. */
  subject: string;
  text: string;
}

export type LogSink = (line: LogLine) => void;

/** Secrets are masked before a line reaches any sink. */
export class Log {
  constructor(
    readonly subject: string,
    readonly level: LogLevel,
    private readonly sinks: readonly LogSink[],
  ) {}

  /** The log of a part of this run. Its lines go where this log's go, and to `extraSink`. */
  child(subject: string, level = this.level, extraSink?: LogSink): Log {
    return new Log(subject, level, extraSink ? [...this.sinks, extraSink] : this.sinks);
  }

  shows(level: LogLevel): boolean {
    return level !== 'Nothing' && logLevels.indexOf(level) <= logLevels.indexOf(this.level);
  }

  write(level: LogLevel, text: string): void {
    if (!this.shows(level)) return;
    const line = { time: Date.now(), level, subject: this.subject, text: maskSecrets(text) };
    for (const sink of this.sinks) sink(line);
  }

  error(text: string): void {
    this.write('Error', text);
  }

  minimal(text: string): void {
    this.write('Minimal', text);
  }

  /** Warns, once, of characters that a file's encoding lacks. As in Kettle, they are written as question marks. */
  lackingIn(file: string): (character: string) => void {
    let isTold = false;
    return (character) => {
      if (!isTold) this.minimal(`Warning: The encoding of ${file} lacks "${character}". Such characters become "?".`);
      isTold = true;
    };
  }

  basic(text: string): void {
    this.write('Basic', text);
  }

  detailed(text: string): void {
    this.write('Detailed', text);
  }
}

let latest = { second: NaN, ownZone: '', text: '' };

/** `yyyy/MM/dd HH:mm:ss` in the run's zone. Where that is the process's, a short run need not load any zone rules. */
export function logTime(time: number): string {
  const second = Math.floor(time / 1000);
  const ownZone = platform.settings.hasOwnZone ? platform.property('user.timezone') : '';
  if (second === latest.second && ownZone === latest.ownZone) return latest.text;
  // An unknown zone is an error of its own, which must still be logged.
  const offset = ownZone
    ? attempt(() => zoneNamed(ownZone).offsetAt(time))
    : -new Date(time).getTimezoneOffset() * 60_000;
  const local = new Date(time + (offset ?? 0)).toISOString();
  latest = { second, ownZone, text: `${local.slice(0, 10).replaceAll('-', '/')} ${local.slice(11, 19)}` };
  return latest.text;
}

export const ERROR_PREFIX = 'ERROR (version 9.3.0.0, build samovar from - by -) : ';

/** A line as Kettle prints it, with its line break. Each line of a longer text repeats the prefix. */
export function formatLogLine({ time, level, subject, text }: LogLine): string {
  const prefix = `${logTime(time)} - ${subject} - `;
  return `${prefix}${level === 'Error' ? ERROR_PREFIX : ''}${text.split(/\r?\n/).join(`\n${prefix}`)}\n`;
}
