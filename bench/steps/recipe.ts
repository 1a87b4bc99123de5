import type { BenchField } from '../data/step-rows.js';

/** A step's tags, as the XML builders take them. */
export type Tags = Record<string, unknown>;

export interface Recipe {
  tags: Tags;
  /** The steps that hops come from: `Rows` and `Twin` read the data, and `Few` has three rows. The default is `Rows`. */
  from?: ('Rows' | 'Twin' | 'Few')[];
  /** The names of the steps that it sends rows to. */
  to?: string[];
  /** For a reader: the steps that make its file from `Rows`, before the timing. */
  madeBy?: Tags[];
  /** The steps of the transformation that it runs, `child.ktr`. */
  child?: Tags[];
}

/** Recipes by step type, which a variant's name may follow after a space. */
export type Recipes = (data: { rows: number; fields: BenchField[] }) => Record<string, Recipe>;

export const listed = (...field: object[]): Tags => ({ fields: { field } });
export const named = (...names: string[]): { name: string }[] => names.map((name) => ({ name }));

export const csvTags = (filename: string, fields: BenchField[]): Tags => ({
  filename,
  separator: ',',
  enclosure: '"',
  encoding: 'UTF-8',
  ...listed(...fields),
});
