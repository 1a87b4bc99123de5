import type { InputStream, Step } from '../../../sdk/index.js';
import { Layout } from '../../../values/layout.js';

/** The common layout of some streams, or undefined if they differ in more than lazy conversion. */
export function sameLayout([first = Layout.empty, ...others]: readonly Layout[]): Layout | undefined {
  if (others.every((other) => other.matches(first))) return first;
  return others.every((other) => other.materialized().matches(first.materialized())) ? first.materialized() : undefined;
}

const formatOf = ({ fields }: Layout): string =>
  JSON.stringify(
    fields.map((each) => [each.name, each.length, each.precision, each.mask, each.decimal, each.grouping]),
  );

/** The common layout of some streams, if it is the same whichever of them have rows. */
export function certainLayout(layouts: readonly Layout[]): Layout | undefined {
  return new Set(layouts.map(formatOf)).size > 1 ? undefined : sameLayout(layouts);
}

/** The streams that decide the output layout. If their layouts differ, only those with rows count, as in Kettle. */
export async function decidingStreams(streams: readonly InputStream[]): Promise<InputStream[]> {
  if (certainLayout(streams.map(({ layout }) => layout))) return [...streams];
  const deciding: InputStream[] = [];
  for (const stream of streams) if (await stream.hasRows()) deciding.push(stream);
  return deciding.length ? deciding : streams.slice(0, 1);
}

/** The layout of two steps' rows, which must be the same. */
export async function requireSameLayout(step: Step, names: readonly [string, string]): Promise<Layout> {
  const streams = await decidingStreams(names.map((name) => step.stream(name)));
  const layout = sameLayout(streams.map((stream) => stream.layout));
  if (layout) return layout;
  const [first, second] = names.map((name) => `"${name}" sends ${step.stream(name).layout.toString()}`);
  throw new Error(`Both inputs must have the same fields, but ${first} and ${second}.`);
}
