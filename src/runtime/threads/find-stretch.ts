import type { XmlNode } from '../../document/xml.js';
import { platform } from '../../values/platform.js';
import type { StepCopy } from '../step-copy.js';
import type { Stretch, StretchNode } from './stretch.js';

/** The stretch that starts at a reader, if every way on from it leads through stateless steps to an encoder or an end. */
export function findStretch(reader: StepCopy, source: unknown, unneeded: boolean[]): Stretch | undefined {
  const root = describe(reader, 'decoder', source, false);
  return root && { platform: platform.settings, root, unneeded };
}

/** A guess at the same, which can be made before the steps are created. */
export const mayStretch = (step: StepCopy): boolean =>
  !step.isWatched &&
  step
    .routesOf(step.main)
    .every(({ hops: [{ to }] }) => 'encoder' in to.definition || ('stateless' in to.definition && mayStretch(to)));

const isMovable = (step: StepCopy): boolean =>
  !step.isWatched && step.run.runtime.steps.isBuiltIn(step.node.type, step.definition);

/** Whether the next step's copies take turns at its rows, and do not each get all. */
const deals = (step: StepCopy): boolean =>
  step.node.distributes && ![...step.targets.values()].some(({ copiesRows }) => copiesRows);

/** Whether it makes no difference which copy gets a row. Whole pieces are then dealt, in place of rows. */
function hasLikeCopies({ run, name, copies, infoSteps, node }: StepCopy): boolean {
  if (copies === 1) return true;
  const areStateless = run.copiesOf(name).every((copy) => copy.portable?.role === 'stateless' && isMovable(copy));
  return areStateless && !infoSteps.length && !mentionsCopy(node.xml);
}

const mentionsCopy = ({ text, children }: XmlNode): boolean =>
  text.includes('Internal.Step.') || children.some(mentionsCopy);

function describe(step: StepCopy, role: StretchNode['role'], plan: unknown, isDealt: boolean): StretchNode | undefined {
  const output = step.main.layout;
  if (!output || !isMovable(step) || (isDealt && !hasLikeCopies(step))) return undefined;
  const next: StretchNode[] = [];
  for (const { hops, partitioning } of role === 'encoder' ? [] : step.routesOf(step.main)) {
    const [{ to }] = hops;
    const isOnlyWay = to.input.hops.includes(hops[0]) && to.input.hops.every(({ from }) => from.name === step.name);
    if (partitioning || !isOnlyWay || !to.portable || (hops.length > 1 && !deals(step))) return undefined;
    const node = describe(to, to.portable.role, to.portable.plan, isDealt || hops.length > 1);
    if (!node) return undefined;
    next.push(node);
  }
  return {
    name: step.name,
    type: step.node.type,
    role,
    settings: step.settings,
    variables: step.variables.entries(),
    plan,
    input: step.input.layout.fields,
    output: output.fields,
    hasErrorHop: step.hasErrorHop,
    distributes: step.node.distributes,
    next,
  };
}
