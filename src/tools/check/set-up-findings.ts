import type { StepNode, TransformationDefinition } from '../../document/transformation.js';
import { quoted, type ProvisionalFinding } from '../../planner/findings/finding.js';
import type { InspectedFile } from '../../planner/findings/inspect-file.js';
import type { InspectedNode } from '../../planner/findings/inspected-node.js';
import { namesInputField } from '../../planner/findings/used-settings.js';
import type { HopLayout } from '../../planner/layouts.js';
import type { RunStart } from '../../planner/variables.js';
import { DryRun, type SetUpResult } from '../../runtime/dry-run.js';
import type { Runtime } from '../../runtime/runtime.js';
import type { StepDefinition } from '../../sdk/define-step.js';
import { Layout } from '../../values/layout.js';
import { failureOnAnyInput } from './guessed-fields.js';
import { setUpFinding } from './set-up-messages.js';

/** Has the runtime set each step up, with the layouts that the planner has found and no rows, and reports what fails. */
export async function findSetUpFailures(
  definition: TransformationDefinition,
  { nodes, layouts }: InspectedFile,
  start: RunStart<Runtime>,
): Promise<ProvisionalFinding[]> {
  if (!layouts) return [];
  const dryRun = new DryRun(definition, start);
  const findings: ProvisionalFinding[] = [];
  for (const inspected of nodes) {
    const inputs = layouts.get(inspected.node.name)?.inputs;
    if (inputs && inspected.settings) findings.push(...(await failuresOf(inspected, inputs, dryRun)));
  }
  return findings;
}

async function failuresOf(
  inspected: InspectedNode,
  inputs: ReadonlyMap<string, HopLayout>,
  dryRun: DryRun,
): Promise<ProvisionalFinding[]> {
  const { node, type, effects, used } = inspected;
  const layoutsWith = (guess: Layout): Map<string, Layout> =>
    new Map([...inputs].map(([from, { layout, isCertain }]) => [from, layout && isCertain ? layout : guess]));
  const setUp = (guess: Layout): Promise<SetUpResult> =>
    dryRun.setUp(node as StepNode, type as StepDefinition, effects, layoutsWith(guess));

  if ([...inputs.values()].some(({ isCertain }) => !isCertain)) {
    const named = used.values.filter(({ kind }) => namesInputField(kind)).map(({ value }) => value as string);
    const failure = await failureOnAnyInput(named, setUp);
    return failure ? setUpFinding(inspected, failure, false) : [];
  }

  const result = await setUp(Layout.empty);
  if (result.error) return setUpFinding(inspected, result, true);
  return inputs.size ? missingFields(inspected, [...layoutsWith(Layout.empty).values()], result.isComplete) : [];
}

/** If a step could not be set up all the way, each field that its settings name must be in one of its inputs. */
function missingFields({ node, used }: InspectedNode, layouts: Layout[], isComplete: boolean): ProvisionalFinding[] {
  const { partitioning, name: step, xml } = node as StepNode;
  const named = isComplete
    ? []
    : used.values.filter(({ kind, mayBeMissing }) => namesInputField(kind) && !mayBeMissing);
  if (partitioning?.method === 'ModPartitioner')
    named.push({ kind: 'field', tag: 'partitioning/field_name', value: partitioning.field, line: xml.line });

  return named.flatMap(({ tag, value, line }) => {
    const name = value as string;
    if (used.isAwaited(name) || layouts.some((layout) => layout.has(name))) return [];
    const message = `The setting "${tag}" is ${quoted(name)}, but no step before this one makes that field. The step fails at its first row.`;
    return { code: 'missing-field', line, step, message, variables: used.variables };
  });
}
