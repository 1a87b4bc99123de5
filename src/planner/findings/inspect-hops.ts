import type { TransformationHop } from '../../document/transformation.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import { sameName } from '../../values/names.js';
import { inFlowOrder, sourcesOf, targetsOf } from '../graph.js';
import type { InspectedNode } from './inspected-node.js';

/** Adds to each step's findings the steps that it names and no hop joins it to, and its unsorted inputs. */
export function inspectHops(nodes: readonly InspectedNode[], hops: readonly TransformationHop[]): void {
  const sorted = new Set<string>();
  for (const inspected of inFlowOrder(nodes, hops)) {
    const { name, xml } = inspected.node;
    const sources = sourcesOf(name, hops);
    findBrokenHops(inspected, sources, targetsOf(name, hops));
    if (putsOutSortedRows(inspected) || sources.some((source) => sorted.has(source))) sorted.add(name);

    if (!hasTrait(inspected, 'merges sorted streams')) continue;
    for (const source of sources.filter((each) => !sorted.has(each))) {
      const message = `Nothing sorts the rows from "${source}". Add a Sort rows step or an ORDER BY.`;
      inspected.findings.push({ code: 'unsorted-input', line: xml.line, step: name, message });
    }
  }
}

const hasTrait = ({ type }: InspectedNode, trait: 'sorts' | 'merges sorted streams'): boolean =>
  (type as StepDefinition | undefined)?.traits?.includes(trait) ?? false;

const putsOutSortedRows = (inspected: InspectedNode): boolean =>
  hasTrait(inspected, 'sorts') ||
  hasTrait(inspected, 'merges sorted streams') ||
  inspected.used.values.some(({ tag, value }) => tag === 'sql' && /\border\s+by\b/i.test(value as string));

function findBrokenHops({ node, used, findings }: InspectedNode, sources: string[], targets: string[]): void {
  for (const { kind, tag, value, line } of used.values) {
    if (kind !== 'info step' && kind !== 'target step') continue;
    const name = value as string;
    if ((kind === 'info step' ? sources : targets).some((end) => sameName(end, name))) continue;
    const outcome = kind === 'info step' ? 'The step fails.' : 'The step fails, or drops the rows meant for it.';
    const message = `The setting "${tag}" names the step "${name}", but no enabled hop joins the two. ${outcome}`;
    findings.push({ code: 'broken-hop', line, step: node.name, message });
  }
}
