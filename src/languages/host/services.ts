import type { ConnectionDefinition } from '../../document/connection.js';
import type { SlaveServer } from '../../document/slave-server.js';
import type { CarteStatus } from '../../io/network/carte.js';
import type { Field } from '../../values/field.js';
import type { PackedRows } from '../../io/spill/packed-rows.js';
import type { DatabaseServices } from './database-services.js';
import { remoteFileNames, type RemoteFileServices } from './remote-file-services.js';

export type Level = 'Error' | 'Minimal' | 'Basic' | 'Detailed' | 'Debug' | 'Rowlevel';

export interface Table {
  fields: readonly Field[];
  rows: PackedRows;
}

export interface ProgramCall {
  cwd?: string;
  env?: Record<string, string>;
  /** Whether what it writes as errors is part of its output. */
  joinsErrors?: boolean;
}

export interface ProgramOutcome {
  exitCode: number;
  output: Uint8Array;
  errors: Uint8Array;
}

export interface HttpCall {
  url: string;
  method: string;
  headers: [name: string, value: string][];
  body: Int8Array | undefined;
  connectTimeout: number;
  readTimeout: number;
}

export interface HttpAnswer {
  status: number;
  reason: string;
  headers: HttpCall['headers'];
  body: Uint8Array;
}

/**
 * The services that a run offers to users' code. Arguments and results are plain data, because the code may be on
 * another thread. `depth` counts outward: 0 is the step or entry, 1 is its transformation or job, and 2 is the run that
 * started that.
 */
export interface RunServices extends DatabaseServices, RemoteFileServices {
  log(level: Level, text: string): void;
  print(text: string): void;
  /** Returns undefined if `depth` is beyond the outermost run. */
  runAt(depth: number): { name: string; file: string; kind: 'job' | 'transformation'; batchId: number } | undefined;
  variablesAt(depth: number): [string, string][];
  /** Sets the variable at every depth in the range. */
  setVariable(depths: [number, number], name: string, value: string | undefined): void;
  setProperty(name: string, value: string): void;
  /** Resolves a file name. In a preview, a file that will be changed is redirected to a temporary one. */
  localPath(name: string, isChanged: boolean): string;
  connection(name: string): ConnectionDefinition | undefined;
  query(connection: string, sql: string): Promise<Table>;
  slaveServer(depth: number, name: string): SlaveServer | undefined;
  slaveStatus(server: SlaveServer): Promise<CarteStatus>;
  /** Runs a program to its end. */
  execute(command: string[], options?: ProgramCall): Promise<ProgramOutcome>;
  request(call: HttpCall): Promise<HttpAnswer>;
  lookUpHost(host: string, wantsName: boolean): Promise<string>;
  sendMail(mail: { host: string; from: string; to: string; subject: string; body: string }): Promise<void>;
}

/** The names of the Java classes and methods that wait for an asynchronous service. */
export const waitingJavaNames = [
  ...['Database', 'DriverManager', 'quoteField', 'getQuotedSchemaTableCombination', 'findSlaveServer'],
  ...['openConnection', 'openStream', 'HttpClients', 'HttpClientBuilder', 'DefaultHttpClient'],
  ...['ProcessBuilder', 'getByName', 'getHostAddress'],
];

/** The names of the functions, classes and methods that make users' code wait. */
export const blockingNames = new Set([
  ...['fireToDB', 'execProcess', 'resolveIP', 'sendMail', 'Thread', 'sleep', 'getRuntime'],
  ...waitingJavaNames,
  ...remoteFileNames,
]);

export type Services = Record<string, (...values: never[]) => unknown>;

type Call<S, Name extends keyof S> = S[Name] extends (...values: infer Values) => infer Result
  ? { values: Values; result: Awaited<Result> }
  : never;

/** Calls services from code that cannot await. */
export interface Caller<S> {
  /** Calls a service and waits for its result. */
  ask<Name extends keyof S & string>(name: Name, ...values: Call<S, Name>['values']): Call<S, Name>['result'];
  /** Calls a service without waiting for it. Calls are served in order. */
  tell<Name extends keyof S & string>(name: Name, ...values: Call<S, Name>['values']): void;
}

/** A caller for code on the run's own thread. Such code must not use an asynchronous service. */
export function directCaller<S>(services: Partial<S>): Caller<S> {
  const call = (name: string, ...values: unknown[]): never =>
    (services as Services)[name](...(values as never[])) as never;
  return { ask: call, tell: call };
}
