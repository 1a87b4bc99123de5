import type { Field } from '../../values/field.js';
import { memoize } from '../../values/memoize.js';
import type { ValueType } from '../../values/value.js';
import type { PullingContext } from '../host/step-context.js';
import { raise } from '../jdk/objects.js';
import { defineClass, namedConstants } from '../jdk/types.js';
import { forEachType, resizedCopy, RowMeta, SPARE_ELEMENTS } from './rows.js';
import { Step } from './step.js';

export interface ClassSettings {
  clearsFields: boolean;
  /** Whether rows on the error hop have the output's fields instead of the input's. */
  rejectsOutput: boolean;
  parameters: { tag: string; value: string }[];
  infoSteps: { tag: string; name: string; fields: readonly Field[] }[];
  targetSteps: { tag: string; name: string }[];
}

const LISTED_HELPERS = 16;

class FieldHelper {
  readonly index: number;

  constructor(
    readonly meta: RowMeta,
    name: string,
  ) {
    this.index = meta.indexOf(name);
    if (this.index < 0)
      raise('KettleStepException', `The field "${name}" is not in the row: it has ${meta.toString()}.`);
  }

  read(type: ValueType, row: unknown[]): unknown {
    return this.meta.read(type, row, this.index);
  }
}

/** The rows from or to one other step. */
class RowSet {
  constructor(
    readonly stepName: string,
    readonly meta = new RowMeta(),
  ) {}
}

/** The base class of a user's Java class. It also serves as that class's `data`, `meta` and `parent`. */
export class ClassStep extends Step {
  readonly #helpers: { side: string; name: string; helper: FieldHelper }[] = [];
  readonly #laterHelpers = memoize((side: string) =>
    memoize((name: string) => new FieldHelper(this.#metaOf(side), name)),
  );

  constructor(
    override readonly context: PullingContext,
    readonly settings: ClassSettings,
  ) {
    super(context);
  }

  /** Code asks for the same few names at every row, and comparing those is quicker than hashing them. */
  helper(side: string, name: string): FieldHelper {
    for (const known of this.#helpers) if (known.name === name && known.side === side) return known.helper;
    const helper = this.#laterHelpers(side)(name);
    if (this.#helpers.length < LISTED_HELPERS) this.#helpers.push({ side, name, helper });
    return helper;
  }

  getRow(from?: RowSet): unknown[] | null {
    const { context } = this;
    const row = context.read(from?.stepName);
    const meta = from?.meta ?? context.inputMeta;
    return row ? meta.toJava(row, meta.values.length + SPARE_ELEMENTS) : null;
  }

  putRow(meta: RowMeta, objects: unknown[], to?: RowSet): void {
    const { context } = this;
    context.describe(meta, to?.stepName);
    context.put(meta.fromJava(objects), to?.stepName);
  }

  #metaOf(side: string): RowMeta {
    if (side === 'Info') return new RowMeta(this.settings.infoSteps[0]?.fields);
    return side === 'In' ? this.context.inputMeta : this.context.outputMeta;
  }
}

declare module '../jdk/signatures.js' {
  interface Held {
    TransformClassBase: ClassStep;
    StepData: ClassStep;
    FieldHelper: FieldHelper;
    RowSet: RowSet;
    Fields: string;
  }
}

const PACKAGE = 'org.pentaho.di.trans.steps.userdefinedjavaclass';

function rowSet<Other extends { name: string; fields?: readonly Field[] }>(
  others: Other[],
  key: keyof Other,
  wanted: string,
): RowSet {
  const { name, fields = [] } =
    others.find((other) => other[key] === wanted) ??
    raise('KettleException', `No info or target step has the ${String(key)} "${wanted}".`);
  return new RowSet(name, new RowMeta(fields));
}

defineClass(
  'Fields',
  [`${PACKAGE}.TransformClassBase.Fields`, `${PACKAGE}.Fields`],
  {},
  namedConstants('Fields', ['In', 'Out', 'Info']),
);

defineClass(
  'RowSet',
  'org.pentaho.di.core.RowSet',
  { heldBy: RowSet },
  {
    'RowMeta getRowMeta()': (self) => self.meta,
  },
);

defineClass(
  'FieldHelper',
  `${PACKAGE}.FieldHelper`,
  { heldBy: FieldHelper },
  {
    'new(RowMeta,String)': (meta, name) => new FieldHelper(meta, name),
    'Object getObject(Object[])': ({ index }, row) => row[index],
    'void setValue(Object[],Object)': ({ index }, row, object) => (row[index] = object),
    'ValueMeta getValueMeta()': ({ meta, index }) => meta.at(index),
    'int indexOfValue()': ({ index }) => index,
    'Timestamp getTimestamp(Object[])': (self, row) => self.read('Timestamp', row) as never,
    ...forEachType((result, name, type) => ({
      [`${result} ${name}|get${result.replace('byte[]', 'Binary')}(Object[])`]: (self: FieldHelper, row: unknown[]) =>
        self.read(type, row),
    })),
  },
);

defineClass('StepMeta', ['org.pentaho.di.trans.step.StepMetaInterface', `${PACKAGE}.UserDefinedJavaClassMeta`], {});

defineClass(
  'StepData',
  ['org.pentaho.di.trans.step.StepDataInterface', `${PACKAGE}.UserDefinedJavaClassData`],
  {},
  {
    'RowMeta inputRowMeta': ({ context }) => context.inputMeta,
    'RowMeta outputRowMeta': ({ context }) => context.outputMeta,
  },
);

defineClass(
  'TransformClassBase',
  [`${PACKAGE}.TransformClassBase`, `${PACKAGE}.UserDefinedJavaClass`],
  { parents: ['Step', 'StepMeta', 'StepData'] },
  {
    'StepData data': (self) => self,
    'StepMeta meta': (self) => self,
    'TransformClassBase parent': (self) => self,
    'boolean init|initImpl(StepMeta,StepData)': () => true,
    'boolean processRow(StepMeta,StepData)': () => false,
    // Kettle calls it when a run is stopped. samovar ends the thread of the class instead.
    'void stopRunning|stopRunningImpl(StepMeta,StepData)': () => undefined,
    'void dispose|disposeImpl(StepMeta,StepData)': () => undefined,
    'Object[] getRow()': (self) => self.getRow(),
    'Object[] getRowFrom(RowSet)': (self, from) => self.getRow(from),
    'void putRow(RowMeta,Object[])': (self, meta, objects) => self.putRow(meta, objects),
    'void putRowTo(RowMeta,Object[],RowSet)': (self, meta, objects, to) => self.putRow(meta, objects, to),
    'void putError(RowMeta,Object[],long,String?,String?,String?)': (
      { context, settings },
      _,
      objects,
      count,
      description,
      fields,
      code,
    ) =>
      context.reject((settings.rejectsOutput ? context.outputMeta : context.inputMeta).fromJava(objects), {
        count: Number(count),
        description: description ?? '',
        fields: fields ?? undefined,
        code: code ?? '',
      }),
    'void setOutputDone()': ({ context }) => context.flush(),
    'Object[] createOutputRow(Object[]?,int)': ({ settings }, row, size) =>
      resizedCopy(settings.clearsFields ? null : row, size),
    'FieldHelper get(Fields,String)': (self, side, name) => self.helper(side, name),
    'String getParameter(String?)'({ settings, context }, tag) {
      const value = settings.parameters.findLast((each) => each.tag === tag)?.value;
      return value ? context.variables.expand(value) : null;
    },
    'RowSet findInfoRowSet(String)': ({ settings }, tag) => rowSet(settings.infoSteps, 'tag', tag),
    'RowSet findInputRowSet(String)': ({ settings }, name) => rowSet(settings.infoSteps, 'name', name),
    'RowSet findTargetRowSet(String)': ({ settings }, tag) => rowSet(settings.targetSteps, 'tag', tag),
    'RowSet findOutputRowSet(String)': (_, name) => new RowSet(name),
    'boolean checkFeedback(long)': (_, count) => Number(count) > 0 && Number(count) % 50_000 === 0,
  },
);
