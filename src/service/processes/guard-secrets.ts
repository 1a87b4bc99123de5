import { writeSync } from 'node:fs';
import { maskSecrets, shownValue } from '../../project/secrets.js';

/** What pan and kitchen exit with after a fault that is not the file's. */
const CRASHED = 2;

/** A word of a command line, given the one before it. */
function shownWord(word: string, before = ''): string {
  if (/^([-/]pass|--notify)$/.test(before)) return '***';
  const [, name, value] = /^((?:(?:--?|\/)(?:var|param)[=:])?[^=]*=|[-/]pass:)(.*)$/s.exec(word) ?? [];
  if (name === undefined) return maskSecrets(word);
  return maskSecrets(name + (name === '--notify=' ? '***' : shownValue(name, value)));
}

/** Keeps secrets out of what a process shows of itself: its line in the process list, and its last words if it crashes. */
export function guardSecrets(): void {
  const words = process.argv.map((word, i) => (i < 2 ? word : shownWord(word, process.argv[i - 1])));
  if (words.some((word, i) => word !== process.argv[i])) process.title = ['node', ...words.slice(1)].join(' ');
  // Node would print the error's properties and its line of source too.
  process.on('uncaughtException', (error: unknown) => {
    try {
      writeSync(2, `${maskSecrets(error instanceof Error ? String(error.stack) : String(error))}\n`);
    } finally {
      process.exit(CRASHED);
    }
  });
}
