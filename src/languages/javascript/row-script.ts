import { UnsupportedError } from '../../values/errors.js';
import type { Field } from '../../values/field.js';
import { Column } from '../../values/layout.js';
import { inTurn } from '../../values/unroll.js';
import type { Row } from '../../values/value.js';
import { running } from '../host/context.js';
import { materializer } from '../host/materialize.js';
import type { Caller } from '../host/services.js';
import { ThreadedStepContext, type StepContext, type StepData } from '../host/step-context.js';
import type { StepServices } from '../host/step-services.js';
import { typeNamed } from '../jdk/types.js';
import { CompatibilityRow, CompatibilityValue } from '../kettle/compatibility-value.js';
import { Step } from '../kettle/step.js';
import { PrecisionLossError } from '../shared/precision-loss.js';
import { isStatelessScript } from './analysis/statelessness.js';
import { fromScript, toScript } from './fields.js';
import { fileFunctions } from './functions/files.js';
import { stepFunctions } from './functions/step.js';
import { wrap } from './interop/wrap.js';
import { Realm, type Variable } from './realm.js';
import { scriptError } from './rhino/errors.js';
import { isPure, pureFunctions, scriptOf, type Script } from './script.js';

/** The settings of the JavaScript step, as plain data that can be sent to a thread. */
export interface RowScriptPlan {
  main: string;
  start: string;
  end: string;
  /** Every script, by the name of its tab. */
  tabs: [string, string][];
  isCompatible: boolean;
  /** The variables that become fields, and their indexes in the output row. */
  results: { variable: string; index: number }[];
}

export const ERROR_CODE = 'SCR-001';

const statuses = {
  SKIP_TRANSFORMATION: 1,
  ABORT_TRANSFORMATION: -1,
  ERROR_TRANSFORMATION: -2,
  CONTINUE_TRANSFORMATION: 0,
};

const scriptsOf = ({ main, start, end }: Pick<RowScriptPlan, 'main' | 'start' | 'end'>): Script[] =>
  [main, start, end].map(scriptOf);

/** As in Kettle, a script sees the fields whose names occur anywhere in its text. */
const visibleFields = (plan: RowScriptPlan, input: readonly Field[]): string[] =>
  input.map(({ name }) => name).filter((name) => plan.main.includes(name));

export const mayBlock = (plan: RowScriptPlan): boolean => scriptsOf(plan).some((script) => script.mayBlock);

/** Whether the scripts can reach fields without naming them. If so, no field can stay lazy. */
export const readsWholeRows = (plan: Pick<RowScriptPlan, 'main' | 'start' | 'end' | 'isCompatible'>): boolean =>
  scriptsOf(plan).some(
    ({ names, isDynamic }) => isDynamic || ['row', 'createRowCopy', 'putRow', '_step_'].some((name) => names.has(name)),
  ) || plan.isCompatible;

export function isStateless(plan: RowScriptPlan, input: readonly Field[]): boolean {
  const [main, ...others] = scriptsOf(plan);
  const results = plan.results.map(({ variable }) => variable);
  return (
    others.every(({ tree }) => !tree.body.length) &&
    isStatelessScript(main, main, isPure, visibleFields(plan, input), results)
  );
}

/** Copies part of a row into the script's scope before it runs, and copies changes back afterwards. */
interface Binding {
  enter: (row: Row) => void;
  leave?: (row: Row) => void;
}

/** Runs a step's scripts on its rows. */
export class RowScript {
  readonly #realm: Realm;
  readonly #main: () => void;
  /** The version of the main script for rows that have a number above 2^53. */
  #exactMain: (() => void) | undefined;
  #hasLargeNumber = false;
  readonly #materialize: (row: Row) => void;
  readonly #enter: (row: Row) => void;
  readonly #leave: (row: Row) => void;
  readonly #variable: (name: string) => Variable;
  #hasStarted = false;
  /** Kettle looks for `trans_Status` once, after the first row. */
  #status: (() => unknown) | undefined;

  constructor(
    private readonly plan: RowScriptPlan,
    private readonly context: StepContext,
  ) {
    const scripts = scriptsOf(plan);
    const realm = (this.#realm = new Realm(scripts.some(({ listsKeys }) => listsKeys)));
    const isDynamic = scripts.some((script) => script.isDynamic);
    const mentions = (name: string): boolean => isDynamic || scripts.some(({ names }) => names.has(name));
    const known = realm.variablesIn(scripts[0].names);
    this.#variable = (name) => known.get(name) ?? realm.variable(name);

    realm.define({
      ...pureFunctions,
      ...fileFunctions,
      ...stepFunctions(context, realm, new Map(plan.tabs)),
      ...statuses,
    });

    if (mentions('_step_')) realm.define({ _step_: wrap(new Step(context)) });
    if (mentions('rowMeta')) realm.define({ rowMeta: wrap(context.inputMeta) });
    if (mentions('_TransformationName_')) realm.define({ _TransformationName_: context.run.ask('runAt', 1)?.name });
    this.#main = realm.compile(scripts[0]);

    const isResult = (name: string): boolean => plan.results.some(({ variable }) => variable === name);
    const names = visibleFields(plan, context.data.input).filter((name) => mentions(name) || isResult(name));
    const isBoxed = (name: string): boolean => isDynamic || scripts.some(({ boxed }) => boxed.has(name));
    const readsRow = mentions('row') || mentions('createRowCopy');
    const bindings = plan.isCompatible
      ? [this.#bindValues(names, readsRow)]
      : [...(readsRow ? [this.#bindRow()] : []), ...this.#bindFields(names, isBoxed, isResult)];
    const constants = new Set(scripts.flatMap(({ largeConstants }) => [...largeConstants]));

    const results = plan.results.map(({ variable, index }) => {
      const { get } = this.#variable(variable);
      const convert = fromScript(context.data.output[index], constants);
      return (row: Row) => (row[index] = convert(get()));
    });

    this.#materialize = materializer(context.data.input, context.data.output);
    this.#enter = inTurn(bindings.map(({ enter }) => enter));
    this.#leave = inTurn([...bindings.flatMap(({ leave }) => leave ?? []), ...results]);
  }

  /** Transforms a row, and sends it to the next steps or to the error hop. */
  take(row: Row): void {
    const { context } = this;
    const { hasErrorHop } = context.data;
    let result: Row | undefined;
    try {
      result = this.handle(hasErrorHop ? row.slice() : row);
    } catch (error) {
      if (!hasErrorHop || error instanceof UnsupportedError) throw error;
      context.reject(row, { description: (error as Error).message, code: ERROR_CODE });
    }
    if (result) context.put(result);
    context.checkStatus();
  }

  /** Transforms a row. Returns undefined if the row is not to be output. */
  handle(row: Row): Row | undefined {
    running.context = this.context;
    try {
      return this.#transform(row);
    } catch (error) {
      if (error instanceof PrecisionLossError) error.nameFields(this.context.data.input, row);
      throw scriptError(error);
    }
  }

  end(): void {
    running.context = this.context;
    try {
      if (this.#hasStarted) this.#realm.run(this.plan.end);
    } catch (error) {
      throw scriptError(error);
    }
    this.context.checkStatus();
  }

  #transform(row: Row): Row | undefined {
    this.#materialize(row);
    this.#enter(row);
    if (!this.#hasStarted) this.#start(row);
    if (this.#hasLargeNumber) this.#runExactly();
    else this.#main.call(this.#realm.global);
    this.#status ??= 'trans_Status' in this.#realm.global ? this.#variable('trans_Status').get : () => 0;
    const status = Number(this.#status()) | 0;
    if (status === statuses.ABORT_TRANSFORMATION) this.context.isStopping = true;
    if (status === statuses.ERROR_TRANSFORMATION) this.context.counts.errors = 1;
    if (status !== statuses.CONTINUE_TRANSFORMATION) return undefined;
    this.#leave(row);
    return row;
  }

  #runExactly(): void {
    this.#hasLargeNumber = false;
    this.#exactMain ??= this.#realm.compile(scriptOf(this.plan.main), true);
    this.#exactMain.call(this.#realm.global);
  }

  #start(row: Row): void {
    this.#hasStarted = true;
    if (!this.plan.start) return;
    this.#realm.run(this.plan.start);
    this.#enter(row);
  }

  #bindFields(names: string[], isBoxed: (name: string) => boolean, isResult: (name: string) => boolean): Binding[] {
    const box = this.#realm.global.Object as (value: unknown) => object;
    const onLarge = (): void => {
      this.#hasLargeNumber = true;
    };
    return this.context.data.input.flatMap((field, index) => {
      if (!names.includes(field.name)) return [];
      const { set } = this.#variable(field.name);
      const convert = toScript(field, { box, isNeeded: isBoxed(field.name), isResult: isResult(field.name), onLarge });
      const read = new Column(index, { ...field, lazy: this.context.data.output[index].lazy }).reader();
      return [{ enter: (row: Row) => set(convert(read(row))) }];
    });
  }

  #bindRow(): Binding {
    const { inputMeta } = this.context;
    const { set } = this.#variable('row');
    let objects: unknown[] = [];
    let before: unknown[] = [];

    return {
      enter(row) {
        objects = inputMeta.toJava(row);
        before = [...objects];
        set(wrap(objects, typeNamed('Object[]')));
      },
      leave(row) {
        for (const [i, object] of before.entries())
          if (objects[i] !== object) row[i] = inputMeta.at(i).valueOf(objects[i]);
      },
    };
  }

  #bindValues(names: string[], readsRow: boolean): Binding {
    const columns = this.context.data.input
      .map((field, index) => ({
        field,
        index,
        variable: names.includes(field.name) ? this.#variable(field.name) : undefined,
      }))
      .filter(({ variable }) => variable ?? readsRow);

    const setRow = this.#variable('row').set;
    let values: CompatibilityValue[] = [];

    return {
      enter: (row) => {
        values = columns.map(({ field, index }) => CompatibilityValue.of(field, row[index]));
        this.#hasLargeNumber = values.some(({ type, value }) => type === 'Integer' && typeof value === 'bigint');
        if (readsRow) setRow(wrap(new CompatibilityRow(values)));
        for (const [i, { variable }] of columns.entries()) variable?.set(wrap(values[i]));
      },
      leave(row) {
        for (const [i, { field, index }] of columns.entries()) row[index] = values[i].as(field.type);
      },
    };
  }
}

/** Runs the whole step on a script thread. */
export function runRowScript(
  { plan, step }: { plan: RowScriptPlan; step: StepData },
  caller: Caller<StepServices>,
): void {
  const context = new ThreadedStepContext(step, caller);
  context.execute(() => {
    const script = new RowScript(plan, context);
    for (let row = context.read(); row; row = context.read()) script.take(row);
    script.end();
  });
}
