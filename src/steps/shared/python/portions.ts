// Divides a step's input among the runs of its script.
import type { InputStream } from '../../../sdk/index.js';
import type { Row } from '../../../values/value.js';
import { reservoirPlaces } from '../sampling/reservoir.js';
import type { PythonSettings } from './settings.js';

const DEFAULT_SAMPLE_SIZE = 100_000;

async function take(stream: InputStream, count: number): Promise<Row[]> {
  const rows: Row[] = [];
  while (rows.length < count) {
    const batch = await stream.read(count - rows.length);
    if (!batch) break;
    for (const row of batch) rows.push(row);
  }
  return rows;
}

async function sampleOf(stream: InputStream, { size, seed }: { size: number; seed: number }): Promise<Row[]> {
  const nextPlace = reservoirPlaces(size < 0 ? DEFAULT_SAMPLE_SIZE : size, seed);
  const sample: Row[] = [];
  for await (const batch of stream) {
    for (const row of batch) {
      const place = nextPlace();
      if (place !== undefined) sample[place] = row;
    }
  }
  return sample;
}

/** For each run of the script, the rows of each stream. Without any stream, there is one run. */
export async function* portionsOf(
  streams: InputStream[],
  settings: PythonSettings,
): AsyncGenerator<Row[][], void, void> {
  const { portion, batchSize, sampling } = settings;
  if (!streams.length) return yield [];
  const size = { ALL: Infinity, Batch: batchSize > 0 ? batchSize : Infinity, 'Row by Row': 1 }[portion];
  const eachStream = async (read: (stream: InputStream) => Promise<Row[]>): Promise<Row[][]> => {
    const all: Row[][] = [];
    for (const stream of streams) all.push(await read(stream));
    return all;
  };

  if (sampling) {
    const samples = await eachStream((stream) => sampleOf(stream, sampling));
    if (size > 1) return yield samples;
    for (const row of samples[0]) yield samples.with(0, [row]);
    return;
  }
  for (;;) {
    const portions = await eachStream((stream) => take(stream, size));
    if (!portions.some(({ length }) => length)) return;
    yield portions;
  }
}
