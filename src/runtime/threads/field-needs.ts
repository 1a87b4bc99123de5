// What the later steps need of a step's fields.
import type { WriterOptions } from '../../formats/delimited/row-writer.js';
import { isFieldNeeded, type Crossing, type Surroundings } from '../../planner/field-use.js';
import type { PlannedStep } from '../../planner/planned-step.js';
import { isSameOrNumbered } from '../../sdk/field-flow.js';
import type { Field } from '../../values/field.js';
import { replacesInvalidBytes } from '../../values/invalid-bytes.js';
import type { StepCopy } from '../step-copy.js';

const passageOf = (mapping: StepCopy | undefined, next: StepCopy | undefined): Crossing | undefined =>
  mapping?.passage && next && { next: next.planned, renames: mapping.passage.renames };

function copiesByPlan({ run: { whole } }: StepCopy): Map<PlannedStep, StepCopy> {
  return new Map([whole, ...whole.parts].flatMap(({ steps }) => steps.map((each) => [each.planned, each])));
}

const surroundingsOf = (copies: Map<PlannedStep, StepCopy>): Surroundings => ({
  isWatched: (planned) => copies.get(planned)?.isWatched ?? false,
  passageInto: (planned) => passageOf(copies.get(planned), copies.get(planned)?.partEntry),
  passageOutOf: (planned) => passageOf(copies.get(planned)?.returnsTo, copies.get(planned)?.returnsTo),
});

/** A reader that runs a query for each row asks this for each of them. */
const unneededByStep = new WeakMap<StepCopy, boolean[]>();

/** For each field that a step puts out, whether no later step looks at its value. */
export function unneededFields(step: StepCopy): boolean[] {
  const known = unneededByStep.get(step);
  if (known || !step.outputLayout) return known ?? [];
  const surroundings = surroundingsOf(copiesByPlan(step));
  const unneeded = step.outputLayout.names.map((name) => !isFieldNeeded(step.planned, name, surroundings));
  unneededByStep.set(step, unneeded);
  return unneeded;
}

/** The formats in which a step writes the fields that may be the named one, if it does nothing else with them. */
function formatsOf(writer: StepCopy | undefined, name: string, type: Field['type']): Field[] | undefined {
  if (!writer?.isSetUp) return undefined;
  const { inputLayout: input, facts } = writer;
  const columns = input.columns.filter(({ field }) => isSameOrNumbered(field.name, name));
  if (!columns.length || columns.some(({ field }) => field.type !== type)) return undefined;
  const formats = columns.map((column) => writer.type.formatsOf?.(facts.settings, input, column));
  return formats.every((each) => each !== undefined) ? formats.flat() : undefined;
}

const formatKey = (format: Field): string => JSON.stringify({ ...format, name: '' });

/** For each field that a step puts out, the one format in which it is written, if nothing else is done with it. */
export function writtenFormats(step: StepCopy): (Field | undefined)[] {
  // Invalid bytes would be copied, and not replaced.
  if (!step.outputLayout || replacesInvalidBytes()) return [];
  const copies = copiesByPlan(step);
  const surroundings = surroundingsOf(copies);
  return step.outputLayout.fields.map(({ name, type }) => {
    const formats: Field[] = [];
    const isNeeded = isFieldNeeded(step.planned, name, surroundings, (writer, nameThere) => {
      const own = formatsOf(copies.get(writer), nameThere, type);
      formats.push(...(own ?? []));
      return own !== undefined;
    });
    return !isNeeded && new Set(formats.map(formatKey)).size === 1 ? formats[0] : undefined;
  });
}

/** The lines that a step's rows become, if they go to one writer alone and no further. */
export function nextLinesOf(step: StepCopy): WriterOptions | undefined {
  const { routes } = step.output;
  if (step.isWatched || routes.length !== 1 || routes[0].partitioning || routes[0].hops.length !== 1) return undefined;
  const { type, facts, inputHops, output, isWatched } = routes[0].hops[0].to;
  const isSoleUse = inputHops.length === 1 && !output.routes.length && !isWatched;
  return isSoleUse ? type.linesOf?.(facts.settings) : undefined;
}
