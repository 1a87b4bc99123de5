import { running } from '../../host/context.js';
import type { ConnectionChoice, DatabaseServices, Session } from '../../host/database-services.js';
import type { Caller } from '../../host/services.js';
import { JavaException, raise, rethrowAs } from '../objects.js';

export const callDatabase = <T>(work: (services: Caller<DatabaseServices>) => T): T =>
  rethrowAs('SQLException', () => work(running.context.run));

/** Runs `work` for Kettle's own classes, which have another exception than JDBC. */
export function asKettle<T>(work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof JavaException) || error.javaType.simpleName !== 'SQLException') throw error;
    return raise('KettleDatabaseException', error.detail);
  }
}

/** A connection that users' code opens for itself. If the code does not close it, it is closed when the code ends. */
export class Connection {
  #handle: number | undefined;
  #autoCommits = true;

  constructor(private readonly name: string) {}

  get isClosed(): boolean {
    return this.#handle === undefined;
  }

  get session(): Session {
    const handle = this.#handle ?? raise('SQLException', `The connection "${this.name}" is not open.`);
    return { handle, inTransaction: !this.#autoCommits };
  }

  get autoCommits(): boolean {
    return this.#autoCommits;
  }

  set autoCommits(isOn: boolean) {
    if (isOn && !this.isClosed) this.end('commit');
    this.#autoCommits = isOn;
  }

  open(choice: ConnectionChoice): this {
    this.#handle ??= callDatabase((services) => services.ask('openDatabase', choice));
    running.context.open.add(this);
    return this;
  }

  end(how: 'commit' | 'rollback'): void {
    const { handle, inTransaction } = this.session;
    if (inTransaction) callDatabase((services) => services.ask('endTransaction', handle, how));
  }

  /** An open transaction is rolled back. */
  close(): void {
    if (this.#handle !== undefined) running.context.run.ask('closeDatabase', this.#handle);
    this.#handle = undefined;
    running.context.open.delete(this);
  }
}
