import { createRequire } from 'node:module';
import type * as dotenv from 'dotenv';
import { readText } from '../io/text/text-file.js';

/** The variables in files of `NAME=value` lines. */
export function readEnvFiles(files: readonly string[] = []): Record<string, string> {
  const library = (): typeof dotenv => createRequire(import.meta.url)('dotenv') as typeof dotenv;
  return Object.fromEntries(files.flatMap((file) => Object.entries(library().parse(readText(file)))));
}
