import { type WholeFlow } from '../../planner/field-flow.js';
import type { StepFacts } from '../../planner/planned-step.js';
import { valuesOfKind } from '../../planner/read-node.js';
import { sameName } from '../../values/names.js';
import { linksAs, type Link, type StepNodes } from './graph.js';
import type { Intake } from './outside.js';
import { among, byPosition, fieldIn, listedField, sideBySide, withNumbers, type Stream } from './streams.js';

/** The streams that come into a step. */
export class Inputs {
  /** The rows that it passes on. */
  readonly main: Stream;
  /** The streams that it only looks things up in. */
  readonly info: Stream[];
  #read: Stream | undefined;

  constructor(
    readonly byStep: ReadonlyMap<string, Stream>,
    private readonly facts: StepFacts,
    private readonly flow: WholeFlow,
  ) {
    const { type, infoSteps } = facts;
    const info = [...new Set(infoSteps)].flatMap((name) => byStep.get(name) ?? []);
    const named = [...byStep].filter(([name]) => !infoSteps.includes(name));
    const others = named.map(([, stream]) => stream);
    const first = named.findIndex(([name]) => sameName(name, flow.firstInput ?? ''));
    if (flow.firstInput && first > 0) [others[0], others[first]] = [others[first], others[0]];
    this.info = type.kind === 'join' ? [] : info;
    const main = type.kind === 'join' ? [...info, ...others] : others;
    const joined = flow.joins === 'side by side' ? sideBySide(main) : byPosition(main);
    this.main = { ...joined, fields: withNumbers(joined.fields) };
  }

  from(step: string): Stream | undefined {
    return [...this.byStep].find(([name]) => sameName(name, step))?.[1];
  }

  /** A field that the settings name, which may be in any of the streams. */
  find(name: string): Link[] {
    const streams = this.flow.joins === 'side by side' ? [...this.byStep.values()] : [this.main, ...this.info];
    const listed = streams.filter((stream) => listedField(stream, name));
    const unlisted = streams.filter((stream) => !listedField(stream, name) && stream.others);
    const isSure = !listed.length && unlisted.length === 1;
    return [
      ...(listedField(this.main, name)?.links ?? []),
      ...listed.flatMap((stream) => fieldIn(stream, name)),
      ...unlisted.flatMap((stream) => linksAs(isSure ? 'value' : 'unknown', fieldIn(stream, name))),
    ];
  }

  /** The fields that the step looks at. */
  get read(): Stream {
    return (this.#read ??= this.#readFields());
  }

  #readFields(): Stream {
    const { reads } = this.flow;
    if (reads === 'all') return { ...sideBySide([this.main, ...this.info]), rows: this.main.rows };
    // A step may read what it has just made, which must not be looked for among the fields that are not listed.
    const isOwn = among(valuesOfKind(this.facts.named, 'new field'));
    const isSource = among(this.flow.makes.flatMap(({ from }) => from));
    const inputs = reads.filter((name) => !isOwn(name) || isSource(name) || listedField(this.main, name));
    const fields = inputs.map((name) => ({ name, links: this.find(name) }));
    return { fields, rows: this.main.rows };
  }
}

export interface FlowContext {
  step: StepNodes;
  facts: StepFacts;
  flow: WholeFlow;
  inputs: Inputs;
  intake: Intake;
  /** The names of its output fields, if they can be known. */
  names: readonly string[] | undefined;
}
