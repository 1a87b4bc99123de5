import type { XmlNode } from '../../document/xml.js';
import { platform } from '../../values/platform.js';
import type { StepCopy } from '../step-copy.js';
import type { Segment, SegmentNode } from './segment.js';

/** The segment that starts at a reader, if every way on from it leads through stateless steps to an encoder or an end. */
export function findSegment(step: StepCopy, source: unknown, unneeded: boolean[]): Segment | undefined {
  const reader = nodeOf(step, 'decoder', source, false);
  return reader && { platform: platform.settings, reader, unneeded };
}

/** A guess at whether a reader starts a segment, which can be made before the steps are created. */
export const mayStartSegment = (step: StepCopy): boolean =>
  !step.isWatched &&
  step.mainRoutes.every(
    ({ hops: [{ to }] }) => 'encoder' in to.type || ('stateless' in to.type && mayStartSegment(to)),
  );

const canMoveToThread = (step: StepCopy): boolean =>
  !step.isWatched && step.run.runtime.steps.isBuiltIn(step.node.type, step.type);

/** Whether the copies of the next step take turns at a step's rows, and do not each get all of them. */
const distributes = ({ node, output }: StepCopy): boolean =>
  node.distributes && ![...output.targets.values()].some(({ copiesRows }) => copiesRows);

const mentionsCopy = ({ text, children }: XmlNode): boolean =>
  text.includes('Internal.Step.') || children.some(mentionsCopy);

/** Whether it makes no difference which copy of a step gets a row. Whole chunks are then distributed, in place of rows. */
function hasEqualCopies({ run, name, facts }: StepCopy): boolean {
  if (facts.copies === 1) return true;
  const areStateless = run.copiesOf(name).every((copy) => copy.isStateless && canMoveToThread(copy));
  return areStateless && !facts.infoSteps.length && !mentionsCopy(facts.node.xml);
}

function nodeOf(step: StepCopy, role: SegmentNode['role'], plan: unknown, isShared: boolean): SegmentNode | undefined {
  const output = step.outputLayout;
  if (!output || !canMoveToThread(step) || (isShared && !hasEqualCopies(step))) return undefined;

  const next: SegmentNode[] = [];
  for (const { hops, partitioning } of role === 'encoder' ? [] : step.mainRoutes) {
    const [{ to }] = hops;
    const isOnlyInput = to.input.hops.includes(hops[0]) && to.input.hops.every(({ from }) => from.name === step.name);
    if (partitioning || !isOnlyInput || !to.threadWork || (hops.length > 1 && !distributes(step))) return undefined;
    const node = nodeOf(to, to.threadWork.role, to.threadWork.plan, isShared || hops.length > 1);
    if (!node) return undefined;
    next.push(node);
  }

  const { node, settings, variables, errorPolicy } = step.facts;
  return {
    name: step.name,
    type: node.type,
    role,
    settings,
    variables: variables.entries(),
    plan,
    input: step.inputLayout.fields,
    output: output.fields,
    hasErrorHop: errorPolicy !== undefined,
    distributes: node.distributes,
    next,
  };
}
