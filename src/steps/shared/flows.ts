import type { FieldFlow } from '../../sdk/index.js';

/** The items of a list of fields. */
export type Names = readonly { name: string }[];

/** The flow of a step that reads every field when its list of fields is empty. */
export const readsListedOrAll = (listed: Names): FieldFlow => (listed.length ? {} : { reads: 'all' });

/** Says that each of these new fields is made from one source field. */
export const allMadeFrom = (added: Names, source: string): FieldFlow['makes'] =>
  added.filter(({ name }) => name).map(({ name }) => ({ name, from: [source] }));

/** Says that each aggregate is made from its subject alone. A count of rows has none. */
export const madeFromSubjects = (lines: readonly { name: string; subject: string }[]): FieldFlow['makes'] =>
  lines.map(({ name, subject }) => ({ name, from: subject ? [subject] : [] }));
