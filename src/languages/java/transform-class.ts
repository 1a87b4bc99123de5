import { running } from '../host/context.js';
import type { Caller } from '../host/services.js';
import { ThreadedStepContext, type PullingContext, type StepData } from '../host/step-context.js';
import type { StepServices } from '../host/step-services.js';
import { typeNamed } from '../jdk/types.js';
import { ClassStep, type ClassSettings } from '../kettle/class-step.js';
import { ClassProgram } from './classes.js';
import { parseClassBody } from './syntax.js';

/** The source of the step's own class, and of its other classes by name. */
export interface Sources {
  name: string;
  main: string;
  others: [string, string][];
}

export interface ClassTask {
  sources: Sources;
  settings: ClassSettings;
  step: StepData;
}

/** The methods that Kettle calls on the user's object. */
interface Processor {
  init?(meta: unknown, data: unknown): boolean;
  processRow(meta: unknown, data: unknown): boolean;
  dispose?(meta: unknown, data: unknown): void;
}

type ProcessorFactory = (context: PullingContext, settings: ClassSettings) => Processor;

const defaultImports = ['trans.steps.userdefinedjavaclass', 'trans.step', 'core.row', 'core', 'core.exception'].map(
  (name) => `org.pentaho.di.${name}.*`,
);

export function compileClasses({ name, main, others }: Sources): () => ProcessorFactory {
  const parsed = others.map(([name, source]) => ({ name, ...parseClassBody(source) }));
  // Kettle's base class has the field `first`. It is declared here because library fields cannot be assigned.
  const own = parseClassBody(/\bboolean\s+first\b/.test(main) ? main : `${main}\nboolean first = true;`);
  const program = new ClassProgram([...own.imports, ...parsed.flatMap(({ imports }) => imports), ...defaultImports]);
  const base = typeNamed('TransformClassBase');
  const self = program.newName();
  for (const each of parsed) program.add(each.name, each.node, () => []);
  const type = program.add(name, own.node, () => [base], undefined, self);
  if (!type.members.get('processRow')?.some(({ key }) => key === 'processRow'))
    own.node.fail('There is no method processRow(StepMetaInterface, StepDataInterface)');
  const definitions = program.emit(new Map([[base, program.constant(ClassStep)]]));
  const construct = JSON.stringify(type.members.get('new')?.[0].key);
  return program.link(
    `let ${self}; ${definitions}\nreturn (...values) => (${self} = new ${program.variables.get(type)}(...values))[${construct}]();`,
  );
}

/** An instance of the user's class, with Kettle's life cycle. */
export class ClassRun {
  readonly #processor: Processor;

  constructor(
    { sources, settings }: ClassTask,
    private readonly context: PullingContext,
  ) {
    running.context = context;
    this.#processor = compileClasses(sources)()(context, settings);
  }

  init(): void {
    const processor = this.#processor;
    if (processor.init?.(processor, processor) === false) throw new Error('The init method of the class gave false.');
  }

  /** Returns false when the class has finished. */
  processRow(): boolean {
    const processor = this.#processor;
    running.context = this.context;
    const hasMore = processor.processRow(processor, processor);
    this.context.checkStatus();
    return hasMore;
  }

  dispose(): void {
    running.context = this.context;
    this.#processor.dispose?.(this.#processor, this.#processor);
  }
}

/** Runs the whole step on a script thread. */
export function runClass(task: ClassTask, caller: Caller<StepServices>): void {
  const context = new ThreadedStepContext(task.step, caller);
  context.execute(() => {
    const run = new ClassRun(task, context);
    try {
      run.init();
      while (run.processRow());
    } finally {
      run.dispose();
    }
  });
}
