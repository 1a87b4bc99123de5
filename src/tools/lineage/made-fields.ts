import { fieldsBeside } from '../../planner/field-flow.js';
import { isSameOrNumbered } from '../../sdk/field-flow.js';
import { sameName } from '../../values/names.js';
import { linksAs, linkTo, type Link } from './graph.js';
import type { FlowContext } from './inputs.js';
import { allFields, among, fieldIn, listedField, type TracedField } from './streams.js';

/** The values that a step gives its new fields, and those that it changes. */
export class MadeFields {
  /** By name, in lower case. A later one may be made from an earlier one. */
  readonly #made = new Map<string, Link[]>();
  /** What has a say in every value that the step makes. */
  readonly #common: Link[];
  readonly #isChanged: (name: string) => boolean;

  constructor(
    private readonly context: FlowContext,
    private readonly addedNames: readonly string[],
  ) {
    const { flow, inputs, intake } = context;
    this.#isChanged = among(flow.changes);
    for (const { name, from, step } of flow.makes) {
      const stream = step && inputs.from(step);
      const links = from.flatMap((each) => (stream ? fieldIn(stream, each) : this.#valueOf(each)));
      this.#made.set(name.toLowerCase(), [...(this.#made.get(name.toLowerCase()) ?? []), ...links]);
    }
    const choosing = [
      ...(flow.chooses ?? []).flatMap((name) => inputs.find(name)),
      ...inputs.info.flatMap(({ rows }) => rows),
    ];
    this.#common = [...linksAs('influence', choosing), ...intake.unknown];
  }

  added(name: string): Link[] {
    const { step, flow, inputs, intake } = this.context;
    const renames = flow.renames.filter(({ to }) => isSameOrNumbered(name, to));
    if (renames.length)
      return step.field(
        name,
        renames.flatMap(({ from }) => fieldIn(inputs.main, from)),
      );
    const returned = intake.fields.findLast((each) => isSameOrNumbered(name, each.name));
    if (returned) return step.field(name, (intake.fields.find((each) => sameName(name, each.name)) ?? returned).links);
    const own = this.#made.get(name.toLowerCase());
    const numbered = [...this.#made].filter(([each]) => isSameOrNumbered(name, each));
    const declared = own ?? (numbered.length ? numbered.flatMap(([, links]) => links) : undefined);
    // Of a script or another server, it is not known what it makes of the fields that it gets.
    const byDefault = linksAs(intake.unknown.length ? 'unknown' : 'value', declared ?? this.#readFields());
    const columns = intake.sources.flatMap((source) => linkTo(source.column(name)));
    return step.field(name, [
      ...columns,
      ...linksAs(columns.length ? 'influence' : 'value', byDefault),
      ...(declared || columns.length ? [] : linksAs('influence', intake.rows)),
      ...this.#common,
    ]);
  }

  changed(field: TracedField): TracedField {
    const { step, flow, facts } = this.context;
    const { name } = field;
    if (!this.#made.has(name.toLowerCase()) && !this.#isChanged(name)) return field;
    const isAddedAgain = this.addedNames.some((each) => isSameOrNumbered(each, name));
    const made = this.#made.get(name.toLowerCase());
    // Where a new field's name is taken, some steps fill the old field and others the numbered one.
    if (made && isAddedAgain && !this.#isChanged(name))
      return { name, links: step.field(name, [...field.links, ...linksAs('unknown', made)]) };
    const beside =
      flow.reads === 'all'
        ? this.#readFields()
        : fieldsBeside(facts.named, name).flatMap((each) => this.#valueOf(each));
    const from = made ?? [...field.links, ...beside];
    const links = linksAs(this.context.intake.unknown.length ? 'unknown' : 'value', from);
    const changed = step.field(name, [...links, ...this.#common]);
    this.#made.set(name.toLowerCase(), changed);
    return { name, links: changed };
  }

  /** A step that looks at every field need not use each for every value. */
  #readFields(): Link[] {
    const { flow, inputs } = this.context;
    return linksAs(flow.reads === 'all' ? 'unknown' : 'value', allFields(inputs.read));
  }

  #valueOf(name: string): Link[] {
    const { inputs } = this.context;
    const made = this.#made.get(name.toLowerCase());
    return made && !listedField(inputs.main, name) ? made : [...(made ?? []), ...inputs.find(name)];
  }
}
