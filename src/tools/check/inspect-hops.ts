import type { TransformationHop } from '../../document/transformation.js';
import { textAt } from '../../document/xml.js';
import { sameName, type InspectedNode } from './inspect-node.js';

const mergingTypes = ['MergeJoin', 'MergeRows', 'MultiwayMergeJoin', 'SortedMerge'];

/** Adds to each step's findings the steps that it names and no hop joins it to, and its unsorted inputs. No hops may loop. */
export function inspectHops(nodes: readonly InspectedNode[], hops: readonly TransformationHop[]): void {
  const sourcesOf = (name: string): string[] => hops.filter(({ to }) => to === name).map(({ from }) => from);
  const sorted = new Map<string, boolean>();

  function isSorted(name: string): boolean {
    if (!sorted.has(name)) {
      const { type, xml } = (nodes.find(({ node }) => node.name === name) as InspectedNode).node;
      const sorts = type === 'SortRows' || mergingTypes.includes(type) || /\border\s+by\b/i.test(textAt(xml, 'sql'));
      sorted.set(name, sorts || sourcesOf(name).some(isSorted));
    }
    return sorted.get(name) as boolean;
  }

  for (const { node, judged, findings } of nodes) {
    const step = node.name;
    const sources = sourcesOf(step);
    const targets = hops.filter(({ from }) => from === step).map(({ to }) => to);
    for (const { kind, tag, value, line } of judged.read) {
      const ends = kind === 'info step' ? sources : kind === 'target step' ? targets : undefined;
      if (!ends || ends.some((end) => sameName(end, value as string))) continue;
      const outcome = kind === 'info step' ? 'The step fails.' : 'The step fails, or drops the rows meant for it.';
      const message = `The setting "${tag}" names the step "${value as string}", but no enabled hop joins the two. ${outcome}`;
      findings.push({ code: 'broken-hop', line, step, message });
    }
    for (const source of mergingTypes.includes(node.type) ? sources.filter((each) => !isSorted(each)) : []) {
      const message = `Nothing sorts the rows from "${source}". Add a Sort rows step or an ORDER BY.`;
      findings.push({ code: 'unsorted-input', line: node.xml.line, step, message });
    }
  }
}
