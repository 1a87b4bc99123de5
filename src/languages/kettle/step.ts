import type { StepContext } from '../host/step-context.js';
import type { OutsideCounter } from '../host/step-services.js';
import { defineClass } from '../jdk/types.js';
import { VariableSpace } from './runs.js';

/** A script's `_step_`. A user's Java class inherits from it too. */
export class Step extends VariableSpace {
  constructor(override readonly context: StepContext) {
    super(context, 0, 'Step');
  }

  /** As in Kettle, values are matched to the output layout by position. */
  put(objects: unknown[]): void {
    this.context.put(this.context.outputMeta.fromJava(objects));
  }
}

declare module '../jdk/signatures.js' {
  interface Held {
    Step: Step;
  }
}

const counter =
  (name: keyof StepContext['counts']) =>
  ({ context }: Step): number =>
    context.counts[name];
const incrementer =
  (name: OutsideCounter) =>
  ({ context }: Step): number =>
    context.count(name, 1);

defineClass(
  'Step',
  ['org.pentaho.di.trans.step.StepInterface', 'org.pentaho.di.trans.step.BaseStep'],
  { parents: ['VariableSpace'] },
  {
    'String getStepname|getName()': ({ context }) => context.name,
    'Step getStepMeta()': (self) => self,
    'boolean isDoingErrorHandling()': ({ context }) => context.data.hasErrorHop,
    'int getCopy|getUniqueStepNrAcrossSlaves()': ({ context }) => context.data.copy,
    'int getCopies|getUniqueStepCountAcrossSlaves()': ({ context }) => context.data.copies,
    'Run getTrans|getTransMeta()': (self) => self.parent(),
    'RowMeta getInputRowMeta()': ({ context }) => context.inputMeta,
    'RowMeta getOutputRowMeta()': ({ context }) => context.outputMeta,
    'void putRow(RowMeta,Object[])': (self, _, objects) => self.put(objects),
    'long getLinesRead()': counter('read'),
    'long getLinesWritten()': counter('written'),
    'long getLinesRejected()': counter('rejected'),
    'long getLinesInput()': counter('input'),
    'long getLinesOutput()': counter('output'),
    'long getLinesUpdated()': counter('updated'),
    'long getErrors()': counter('errors'),
    'long incrementLinesInput()': incrementer('input'),
    'long incrementLinesOutput()': incrementer('output'),
    'long incrementLinesUpdated()': incrementer('updated'),
    'void setErrors(long)': ({ context }, count) => (context.counts.errors = Number(count)),
    'void stopAll()': ({ context }) => (context.isStopping = true),
    'boolean isStopped()': ({ context }) => context.isStopping,
  },
);
