import type { LineageOptions, LineageReport } from './lineage.js';

/** Finds what the Kettle files at some paths call, read and write. Only a program that asks loads the SQL parser. */
export const lineage = async (paths: string | readonly string[], options?: LineageOptions): Promise<LineageReport> =>
  (await import('./lineage.js')).lineage(paths, options);
