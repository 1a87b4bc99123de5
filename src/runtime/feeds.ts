import type { StepNode, TransformationDefinition } from '../document/transformation.js';
import { defineStep, type StepDefinition } from '../sdk/define-step.js';
import type { Feed } from '../sdk/run.js';

const feedStep = (feed: Feed): StepDefinition =>
  defineStep({
    type: 'Dummy',
    kind: 'source',
    summary: 'Puts out the rows of the enclosing transformation.',
    settings: {},
    layout: () => feed.layout,
    create: ({ step }) => ({
      async run() {
        for await (const rows of feed.batches) await step.send(rows);
      },
    }),
  });

/** Gives a child a step for each feed, and a hop from it to the step that it feeds. */
export function withFeeds(
  definition: TransformationDefinition,
  feeds: readonly Feed[],
): { definition: TransformationDefinition; replacements: Map<string, StepDefinition> } {
  const sources = feeds.map(({ name, into }): StepNode => {
    return { ...into, name, copies: '1', distributes: true, partitioning: undefined, errorHandling: undefined };
  });
  const hops = feeds.map(({ name, into }) => ({ from: name, to: into.name, enabled: true, line: into.xml.line }));
  return {
    definition: { ...definition, steps: [...definition.steps, ...sources], hops: [...definition.hops, ...hops] },
    replacements: new Map(feeds.map((feed) => [feed.name, feedStep(feed)])),
  };
}
