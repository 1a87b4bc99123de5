// Follows fields through one step, by what the step declares.
import { valuesOfKind } from '../../planner/read-node.js';
import { sameName } from '../../values/names.js';
import { linksAs, type Link, type StepNodes } from './graph.js';
import type { FlowContext } from './inputs.js';
import { MadeFields } from './made-fields.js';
import {
  allFields,
  among,
  everythingIn,
  fieldIn,
  joinOthers,
  listedField,
  otherFields,
  withClashes,
  withNumbers,
  type OtherFields,
  type Stream,
  type TracedField,
} from './streams.js';

/** The output of a step of which nothing is known. A field of the same name is only the likeliest source. */
export function unknownOutput(
  step: StepNodes,
  unknown: Link[],
  inputs: readonly Stream[],
  names?: readonly string[],
): Stream {
  const find = (name: string): Link[] =>
    step.field(name, [
      ...unknown,
      ...inputs.flatMap((input) => linksAs('unknown', listedField(input, name)?.links ?? [])),
    ]);
  const fields = (names ?? []).map((name) => ({ name, links: find(name) }));
  const isOpen = !names || inputs.some(({ others }) => others);
  return { fields, others: isOpen ? otherFields(find, unknown) : undefined, rows: unknown };
}

export function traceFlow(context: FlowContext): Stream {
  const { step, flow, inputs, intake, facts } = context;
  const passed = passedFields(context);
  const { result } = intake;
  const queried = (result?.fields ?? []).map(({ name, links }) => ({ name, links: step.field(name, links) }));
  const addedNames = newNames(context, passed);
  for (const source of intake.sources) source.listings.read.push(addedNames);

  const made = new MadeFields(context, addedNames);
  const fields = [
    ...passed.map((field) => made.changed(field)),
    ...addedNames.map((name) => ({ name, links: made.added(name) })),
  ];
  const places = new Map(context.names?.map((name, i) => [name.toLowerCase(), i]));
  const order = ({ name }: TracedField): number => places.get(name.toLowerCase()) ?? 0;
  if (!result) fields.sort((a, b) => order(a) - order(b));

  const addsUnnamed =
    !context.names && !result && !addedNames.length && (facts.type.kind === 'source' || intake.unknown.length > 0);
  const others = [
    flow.keeps ? undefined : inputs.main.others,
    result?.others &&
      otherFields(
        (name) => step.field(name, fieldIn(result, name)),
        result.others.any,
        () => result.others?.names() ?? [],
      ),
    addsUnnamed ? unnamedFields(context, made) : undefined,
  ];
  const output = {
    fields: withNumbers([...fields, ...queried]),
    others: joinOthers(others, true),
    rows: rowsOf(context),
  };
  const mayClash = addedNames.length || queried.length || flow.renames.length || flow.joins === 'side by side';
  return mayClash ? withClashes(output) : output;
}

/** The fields of a source that does not list them, such as a file with a layout of its own. */
function unnamedFields({ step, intake }: FlowContext, made: MadeFields): OtherFields {
  const any = step.field('*', [...intake.unknown, ...intake.sources.flatMap((source) => source.any)]);
  return otherFields((name) => {
    const links = made.added(name);
    step.graph.link(links, any[0].node);
    return links;
  }, any);
}

/** The input fields that leave the step, under their new names. */
function passedFields({
  flow: { keeps, renames, drops, changes },
  inputs: { main },
  names,
  step,
}: FlowContext): TracedField[] {
  const isListed = among(keeps ?? [...drops, ...renames.map(({ from }) => from)]);
  const unlisted = main.others
    ? [...new Set([...(keeps ?? []), ...changes])].filter((name) => !listedField(main, name))
    : [];
  const candidates = [...main.fields, ...unlisted.map((name) => ({ name, links: fieldIn(main, name) }))];
  const all = [
    ...candidates.filter(({ name }) => (keeps ? isListed(name) : !isListed(name))),
    ...renames.map(({ from, to }) => ({ name: to, links: step.field(to, fieldIn(main, from)) })),
  ];
  // Where names clash, the order of the step's list decides which field gets the number.
  const rivals = (name: string): Link[] =>
    all.filter((each) => sameName(each.name, name)).flatMap(({ links }) => links);
  const numbered = withNumbers(renames.length ? all.map(({ name }) => ({ name, links: rivals(name) })) : all);
  const isPutOut = names && among(names);
  return numbered.filter(({ name }) => isPutOut?.(name) ?? true);
}

function newNames({ names, flow, facts, intake }: FlowContext, passed: readonly TracedField[]): string[] {
  const isTaken = among(passed.map(({ name }) => name));
  if (names) return names.filter((name) => !isTaken(name));
  const declared = [
    ...valuesOfKind(facts.named, 'new field'),
    ...[...flow.makes, ...intake.fields].map(({ name }) => name).filter((name) => !isTaken(name)),
  ];
  const added = [...new Set(declared)].filter(Boolean).map((name) => ({ name, links: [] }));
  return withNumbers([...passed, ...added])
    .slice(passed.length)
    .map(({ name }) => name);
}

function rowsOf({ step, flow, inputs, intake, facts }: FlowContext): Link[] {
  const { decides } = flow;
  const named = Array.isArray(decides) ? (decides as string[]).flatMap((name) => inputs.find(name)) : undefined;
  const looksAt = (): Link[] => [
    ...allFields(inputs.read),
    ...inputs.info.flatMap(({ rows }) => rows),
    ...intake.rows,
    ...intake.unknown,
  ];
  const deciding = named ?? linksAs(decides ? 'influence' : 'unknown', looksAt());
  const rejecting = facts.errorPolicy ? [...looksAt(), ...flow.changes.flatMap((name) => inputs.find(name))] : [];
  const own = [...deciding, ...rejecting];
  return own.length ? step.rows([...inputs.main.rows, ...own]) : inputs.main.rows;
}

/** The rows on an error hop. They have the input's fields or the output's, and then those that describe the error. */
export function rejectedRows({ step, inputs, facts }: FlowContext, output: Stream, names: readonly string[]): Stream {
  const cause = [...everythingIn(inputs.read), ...output.rows];
  const rejected = inputs.byStep.size && !facts.type.rejectsOutput ? inputs.main : output;
  const added = names.map((name) => ({ name, links: step.field(name, linksAs('unknown', cause)) }));
  return { ...rejected, fields: withNumbers([...rejected.fields, ...added]), rows: output.rows };
}
