import type { InputStream } from '../../../sdk/index.js';
import type { Row } from '../../../values/value.js';

export async function allRows(stream: InputStream): Promise<Row[]> {
  const batches: Row[][] = [];
  for await (const rows of stream) batches.push(rows);
  return batches.flat();
}
