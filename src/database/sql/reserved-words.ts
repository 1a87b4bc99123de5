import { createRequire } from 'node:module';

/** The names that Kettle quotes for one of its database types, where the dialect does not list them itself. */
export const kettleReservedWords = (type: string): string =>
  (createRequire(import.meta.url)('#data/reserved-words.json') as Record<string, string | undefined>)[type] ?? '';
