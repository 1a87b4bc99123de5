import type { Layout } from '../../../values/layout.js';
import type { Row } from '../../../values/value.js';

/** Reads a field as text. Null, and a field that is not named, read as ''. */
export function textReader(input: Layout, name: string | undefined): (row: Row) => string {
  const read = name ? input.find(name).readerAs('String') : undefined;
  return (row) => read?.(row) ?? '';
}

/**
 * Throws for the first setting that is '', and ignores those that are undefined. Each key completes "The step names
 * no".
 */
export function requireNamed(names: Record<string, string | undefined>): void {
  for (const [what, name] of Object.entries(names)) if (name === '') throw new Error(`The step names no ${what}.`);
}
