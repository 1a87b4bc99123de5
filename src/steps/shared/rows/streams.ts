import { conformer, type InputStream, type Step } from '../../../sdk/index.js';
import type { Layout } from '../../../values/layout.js';

/** Outputs all the rows of some steps, one step after another, in one layout. */
export async function sendStreams(step: Step, names: readonly string[], layout: Layout): Promise<void> {
  step.announce(layout);
  for (const stream of names.map((name) => step.stream(name))) {
    if (!(await stream.hasRows())) continue;
    const conform = conformer(stream.layout, layout);
    for await (const rows of stream) await step.send(conform ? rows.map(conform) : rows);
  }
}

/** Opens the streams of steps that are not info steps, and waits until their layouts are known. */
export async function openStreams(step: Step, names: readonly string[]): Promise<InputStream[]> {
  const streams = names.map((name) => step.stream(name));
  await Promise.all(streams.map((stream) => stream.learnLayout()));
  return streams;
}
