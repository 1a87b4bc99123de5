import { charsetNamed } from '../../../values/charset.js';
import { platform } from '../../../values/platform.js';
import type { Level } from '../../host/services.js';
import type { StepContext } from '../../host/step-context.js';
import { typeNamed } from '../../jdk/types.js';
import { resizedCopy, RowMeta } from '../../kettle/rows.js';
import { unpackRows } from '../../../io/spill/packed-rows.js';
import { unwrap } from '../interop/java-object.js';
import { wrap } from '../interop/wrap.js';
import type { Realm } from '../realm.js';
import { builtin, builtins, type Builtin, type ScriptValue } from './builtin.js';
import { readText } from './files.js';

const levels = new Map<string, Level>(
  Object.entries({ b: 'Basic', d: 'Debug', l: 'Detailed', e: 'Error', m: 'Minimal', r: 'Rowlevel' } as const),
);
const counters = new Map(
  Object.entries({ i: 'input', o: 'output', r: 'read', u: 'updated', w: 'written', e: 'rejected' } as const),
);
/** The greatest depth that each scope of `setVariable` reaches. */
const scopeDepths = new Map(Object.entries({ p: 2, g: 3, r: Infinity, s: Infinity }));

/** The functions that use the step, its run or external resources. `tabs` holds the step's scripts by name. */
export function stepFunctions(context: StepContext, realm: Realm, tabs: Map<string, string>): Record<string, Builtin> {
  const { run, inputMeta, outputMeta } = context;

  function setVariable(name: ScriptValue, value: ScriptValue, scope: ScriptValue): void {
    const maxDepth = scopeDepths.get(String(scope));
    if (!maxDepth) throw new TypeError(`The scope of setVariable is s, r, p or g, not "${scope}".`);
    if (String(scope) === 's') context.setProperty(String(name), String(value));
    context.setVariable([0, maxDepth], String(name), String(value));
  }

  function writeToLog(...values: (ScriptValue | null)[]): void {
    const level = values.length > 1 ? levels.get(String(values[0]).toLowerCase()) : 'Debug';
    if (level && values.every((value) => value !== null && value !== undefined))
      context.log(level, String(values.at(-1)));
  }

  function fireToDB(connection: ScriptValue, sql: ScriptValue): unknown {
    const { fields, rows } = run.ask('query', String(connection), String(sql));
    const meta = new RowMeta(fields);
    return wrap(unpackRows(rows).map((row) => meta.toJava(row)));
  }

  const objectsIn = (row: unknown): unknown[] => {
    if (Array.isArray(row)) return Array.from(unwrap(row) as unknown[], unwrap);
    throw new TypeError('A row must be an array.');
  };

  return builtins({
    getVariable: builtin(
      { takes: [2] },
      (name: ScriptValue, fallback: ScriptValue) => context.variables.get(String(name)) ?? String(fallback),
    ),
    getEnvironmentVar: builtin(
      { takes: [1] },
      (name: ScriptValue) => context.variables.get(String(name)) ?? platform.property(String(name)),
    ),
    setVariable: builtin({ takes: [3] }, setVariable),
    setEnvironmentVar: builtin({ takes: [2] }, (name: ScriptValue, value: ScriptValue) =>
      context.setProperty(String(name), String(value)),
    ),
    getTransformationName: builtin({ takes: [0, Infinity] }, () => run.ask('runAt', 1)?.name),
    getProcessCount: builtin({ takes: [1] }, (letter: ScriptValue) => {
      const counter = counters.get(String(letter).toLowerCase());
      return counter ? context.counts[counter] : 0;
    }),
    getInputRowMeta: builtin({ takes: [0] }, () => wrap(inputMeta)),
    getOutputRowMeta: builtin({ takes: [0] }, () => wrap(outputMeta)),
    createRowCopy: builtin({ takes: [1] }, (size: ScriptValue) =>
      wrap(resizedCopy(objectsIn(realm.global.row), Math.round(Number(size))), typeNamed('Object[]')),
    ),
    putRow: builtin({ takes: [1] }, (row: unknown) => context.put(outputMeta.fromJava(objectsIn(row)))),
    writeToLog: builtin({ takes: [1, 2] }, writeToLog),
    Alert: builtin({ takes: [0, Infinity] }, () => ''),
    print: builtin({ takes: [0, Infinity] }, (...values: ScriptValue[]) => context.print(values.map(String).join(''))),
    println: builtin({ takes: [0, Infinity] }, (...values: ScriptValue[]) =>
      context.print(`${values.map(String).join('')}\n`),
    ),
    LoadScriptFile: builtin({ takes: [0, Infinity] }, (...names: ScriptValue[]) =>
      names.forEach((name) => realm.run(readText(name))),
    ),
    LoadScriptFromTab: builtin({ takes: [0, Infinity] }, (...names: ScriptValue[]) =>
      names.forEach((name) => realm.run(tabs.get(String(name)) ?? '')),
    ),
    fireToDB: builtin({ takes: [2] }, fireToDB),
    execProcess: builtin({ takes: [1], ifNull: null }, (command: ScriptValue) =>
      charsetNamed('')
        .decode(run.ask('execute', String(command).trim().split(/\s+/)).output)
        .replace(/[\r\n]/g, ''),
    ),
    resolveIP: builtin({ takes: [2] }, (host: ScriptValue, kind: ScriptValue) =>
      run.ask('lookUpHost', String(host), String(kind) === 'IP'),
    ),
    sendMail: builtin({ takes: [5] }, (...values: ScriptValue[]) => {
      const [host, from, to, subject, body] = values.map(String);
      run.ask('sendMail', { host, from, to, subject, body });
    }),
  });
}
