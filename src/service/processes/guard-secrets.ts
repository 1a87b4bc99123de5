import { writeSync } from 'node:fs';
import { maskSecrets, shownValue } from '../../project/secrets.js';

/** The exit code of pan and kitchen after an error that the Kettle file did not cause. */
const CRASHED = 2;

/** Masks the secrets in a word of a command line. `before` is the previous word. */
function shownWord(word: string, before = ''): string {
  if (/^([-/]pass|--notify)$/.test(before)) return '***';
  const [, name, value] = /^((?:(?:--?|\/)(?:var|param)[=:])?[^=]*=|[-/]pass:)(.*)$/s.exec(word) ?? [];
  if (name === undefined) return maskSecrets(word);
  return maskSecrets(name + (name === '--notify=' ? '***' : shownValue(name, value)));
}

/** Masks secrets in the process list, and in the message that the process prints if it crashes. */
export function guardSecrets(): void {
  const words = process.argv.map((word, i) => (i < 2 ? word : shownWord(word, process.argv[i - 1])));
  if (words.some((word, i) => word !== process.argv[i])) process.title = ['node', ...words.slice(1)].join(' ');
  // Node's default handler would also print the error's properties and its source line.
  process.on('uncaughtException', (error: unknown) => {
    try {
      writeSync(2, `${maskSecrets(error instanceof Error ? String(error.stack) : String(error))}\n`);
    } finally {
      process.exit(CRASHED);
    }
  });
}
