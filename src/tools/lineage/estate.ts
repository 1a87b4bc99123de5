import path from 'node:path';
import { kindOfFile } from '../../document/file-names.js';
import { activeLogTables } from '../../document/log-table.js';
import type { FileReference } from '../../document/settings.js';
import { isRemote } from '../../io/file-system/remote-names.js';
import { existsLocally } from '../../io/local-files.js';
import { catalogFor, type PlanningContext } from '../../planner/context.js';
import { activeNodes } from '../../planner/graph.js';
import { variablesOf } from '../../planner/variables.js';
import { locate } from '../../project/references.js';
import { referencesIn, type Variables } from '../../project/variables.js';
import type { Definition } from '../../project/workspace.js';
import { attempt, FileError, messageOf } from '../../values/errors.js';
import { shortPath } from '../check/report.js';
import type { Datasets } from './datasets.js';
import type { GraphBuilder } from './graph.js';
import { traceJob } from './job.js';
import { readLeniently, variablesIn } from './read-steps.js';
import { traceTransformation } from './transformation.js';
import { Visit, type Outcome, type Survey } from './visit.js';

/** Jobs that each call the next one twice would otherwise take for ever. */
const MAX_VISITS_OF_A_FILE = 200;

const reasonOf = (error: unknown): string => (error instanceof FileError ? error.reason : messageOf(error));

/** Adds a set of files to a graph, with all that they call. */
export class Estate implements Survey {
  readonly #files = new Map<string, { id: number; definition?: Definition }>();
  readonly #visits = new Map<string, number>();

  constructor(
    readonly graph: GraphBuilder,
    readonly datasets: Datasets,
    readonly runtime: PlanningContext,
    private readonly follows: (visit: Visit) => boolean = () => true,
  ) {}

  /** A file that another calls is traced with what that one gives it, and not on its own. */
  async add(files: readonly string[], variables: Variables, parameters?: Record<string, string>): Promise<void> {
    const definitions = files.flatMap((file) => this.open(file, kindOfFile(file)).definition ?? []);
    const called = new Set<string>();
    for (const definition of definitions)
      for (const file of await this.#calledBy(definition, variables)) called.add(file);
    const rank = ({ file, kind }: Definition): number => (called.has(file) ? 2 : 0) + (kind === 'job' ? 0 : 1);
    for (const definition of definitions.sort((a, b) => rank(a) - rank(b)))
      if (!this.#visits.has(definition.file)) await this.trace(new Visit(this, definition, { variables, parameters }));
  }

  async #calledBy(definition: Definition, inherited: Variables): Promise<string[]> {
    const { runtime } = this;
    const variables = variablesOf(definition, { runtime, variables: inherited });
    const files: string[] = [];
    for (const node of attempt(() => activeNodes(definition)) ?? []) {
      const type = await catalogFor(runtime, definition)
        .load(node.type)
        .catch(() => undefined);
      if (!Object.values(type?.settings ?? {}).some(({ kind }) => kind === 'reference')) continue;
      const read = await readLeniently(node, definition, runtime, variables);
      for (const effect of typeof read === 'string' ? [] : read.effects)
        if (effect.kind === 'child')
          files.push(attempt(() => locate(effect.reference, definition, runtime.workspace)) ?? '');
    }
    return files;
  }

  open(file: string, kind: FileReference['kind']): { id: number; definition?: Definition } {
    const known = this.#files.get(file);
    if (known) return known;
    let definition: Definition | undefined;
    let detail: string | undefined;
    try {
      const unset = referencesIn(file);
      if (unset.length) detail = `To follow it, set ${unset.join(' and ')} with --var.`;
      else if (!isRemote(file) && !existsLocally(file)) detail = 'It was not found.';
      else definition = this.runtime.workspace.load(file);
    } catch (error) {
      detail = reasonOf(error);
    }
    const name = path.isAbsolute(file) ? shortPath(file) : file;
    const opened = { id: this.graph.shared({ kind: definition?.kind ?? kind, name, detail }), definition };
    this.#files.set(file, opened);
    return opened;
  }

  async trace(visit: Visit): Promise<Outcome | undefined> {
    const { definition } = visit;
    if (visit.isRecursive || !this.follows(visit)) return undefined;
    const visits = (this.#visits.get(definition.file) ?? 0) + 1;
    this.#visits.set(definition.file, visits);
    try {
      if (visits > MAX_VISITS_OF_A_FILE + 1) return undefined;
      if (visits > MAX_VISITS_OF_A_FILE) throw new Error(`Only its first ${MAX_VISITS_OF_A_FILE} calls are followed.`);
      this.#traceSettings(visit);
      return await (definition.kind === 'job' ? traceJob(definition, visit) : traceTransformation(definition, visit));
    } catch (error) {
      visit.step({ name: '', type: '' }).unknown(reasonOf(error));
      return undefined;
    }
  }

  /** A file's log tables and the variables of its connections belong to no step, so they get one without a name. */
  #traceSettings(visit: Visit): void {
    const { definition, variables } = visit;
    const { graph, datasets, runtime } = this;
    for (const name of definition.xml.children.filter((each) => each.name === 'connection').flatMap(variablesIn))
      visit.step({ name: '', type: '' }).uses('read', graph.shared({ kind: 'variable', name }));
    for (const { connection: name, schema, table } of activeLogTables(definition.logTables, variables)) {
      const connection = attempt(() => runtime.workspace.connection(name, definition, variables));
      if (connection) datasets.table(connection, schema, table).write(visit.step({ name: '', type: '' }), []);
    }
  }
}
