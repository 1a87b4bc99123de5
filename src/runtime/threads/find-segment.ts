import type { XmlNode } from '../../document/xml.js';
import { tuning } from '../../io/tuning.js';
import { platform } from '../../values/platform.js';
import type { StepCopy } from '../step-copy.js';
import { unneededFields, writtenFormats } from './field-needs.js';
import type { Segment, SegmentNode } from './segment.js';

/** A step is not yet set up, so it is too early to tell how far the segment goes. */
const TOO_EARLY = 'too early';
type Found<T> = T | undefined | typeof TOO_EARLY;

/** What the search carries from a step to the next. */
interface Way {
  isShared: boolean;
  mayReturnRows: boolean;
}

/** The longest segment that starts at a reader, if there is one yet. */
export function findSegment(step: StepCopy, source: unknown): Segment | undefined {
  const reader = nodeOf(step, 'decoder', source, { isShared: false, mayReturnRows: mayReturnRows(step) });
  if (typeof reader !== 'object') return undefined;
  const unneeded = unneededFields(step);
  // Unpacking a field takes the main thread nearly as long as parsing its text would.
  const savesWork =
    step.type.traits?.includes('has a costly decoder') || 2 * unneeded.filter(Boolean).length >= unneeded.length;
  const isWorthIt = reader.next || savesWork || tuning.forcesThreads;
  return isWorthIt ? { platform: platform.settings, reader, unneeded, writtenAs: writtenFormats(step) } : undefined;
}

/** A guess at whether a reader starts a segment, which can be made before the steps are created. */
export const mayStartSegment = (step: StepCopy): boolean =>
  !step.isWatched && leadsToRowWise(step, mayReturnRows(step));

/** With `mayEnd`, only the first steps must be row-wise. Otherwise all must be, as far as an encoder. */
const leadsToRowWise = ({ mainRoutes }: StepCopy, mayEnd: boolean): boolean =>
  mainRoutes.every(({ hops: [{ to }] }) => {
    const isRowWise = 'stateless' in to.type || 'numbering' in to.type || to.passage !== undefined;
    return 'encoder' in to.type || (isRowWise && (mayEnd || leadsToRowWise(to, false)));
  });

export const numbersRows = ({ role, next = [] }: SegmentNode): boolean =>
  role === 'numbering' || next.some(numbersRows);

/**
 * Whether a reader's segment may hand rows back. That pays only for rows that must be parsed. It changes when they come,
 * which would show where streams merge. And a run that waits for a database has time to spare on its main thread.
 */
function mayReturnRows({ type, run: { whole } }: StepCopy): boolean {
  const minds = ({ inputHops, facts, planned }: StepCopy): boolean =>
    inputHops.filter(({ from }) => !facts.infoSteps.includes(from.name)).length > 1 ||
    planned.effects.some((effect) => 'connection' in effect);
  return type.kind === 'source' && ![whole, ...whole.parts].some(({ steps }) => steps.some(minds));
}

const canMoveToThread = (step: StepCopy): boolean =>
  (!step.isWatched || step.returnsTo !== undefined) && step.run.runtime.steps.isBuiltIn(step.node.type, step.type);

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

/** The node of a step whose rows come from within the segment. */
function nextNode(step: StepCopy, way: Way): Found<SegmentNode> {
  if (!step.isSetUp) return TOO_EARLY;
  const { threadWork, partEntry } = step;
  if (partEntry) return way.isShared ? undefined : nodeOf(partEntry, 'relay', undefined, way);
  if (!threadWork || (threadWork.role === 'numbering' && way.isShared)) return undefined;
  return nodeOf(step, threadWork.role, threadWork.plan, way);
}

/** The nodes of all the steps that a step's rows go to, if the segment can take them all in. */
function nodesAfter(step: StepCopy, way: Way): Found<SegmentNode[]> {
  if (step.returnsTo) {
    const node = step.hasTargets ? undefined : nodeOf(step.returnsTo, 'relay', undefined, way);
    return typeof node === 'object' ? [node] : node;
  }

  const nodes: SegmentNode[] = [];
  for (const { hops, partitioning } of step.mainRoutes) {
    const [{ to, spills }] = hops;
    const isOnlyInput = to.input.hops.includes(hops[0]) && to.input.hops.every(({ from }) => from.name === step.name);
    if (partitioning || spills || !isOnlyInput || (hops.length > 1 && !distributes(step))) return undefined;
    const node = nextNode(to, { ...way, isShared: way.isShared || hops.length > 1 });
    if (typeof node !== 'object') return node;
    nodes.push(node);
  }
  return nodes;
}

function nodeOf(step: StepCopy, role: SegmentNode['role'], plan: unknown, way: Way): Found<SegmentNode> {
  const output = step.outputLayout;
  if (role === 'relay' && !output) return TOO_EARLY;
  const canMove = role === 'relay' ? !step.isWatched : canMoveToThread(step);
  if (!output || !canMove || (way.isShared && !hasEqualCopies(step))) return undefined;
  if (step.returnsTo && way.isShared) return undefined;

  const next = role === 'encoder' ? [] : nodesAfter(step, way);
  if (next === TOO_EARLY) return next;
  if (!next && (way.isShared || !way.mayReturnRows)) return undefined;

  const { node, settings, variables, errorPolicy } = step.facts;
  return {
    key: step.key,
    name: step.name,
    type: node.type,
    role,
    settings: role === 'relay' ? {} : settings,
    variables: variables.entries(),
    plan,
    input: (role === 'relay' ? output : step.inputLayout).fields,
    output: output.fields,
    hasErrorHop: errorPolicy !== undefined,
    isShared: way.isShared,
    distributes: node.distributes,
    targets: (next ?? step.mainRoutes.map(({ target }) => ({ name: target }))).map(({ name }) => name),
    next,
  };
}
