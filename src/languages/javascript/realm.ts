import vm from 'node:vm';
import { UnsupportedError } from '../../values/errors.js';
import { platform } from '../../values/platform.js';
import { HOUR, MINUTE, zoneNamed } from '../../values/zone.js';
import { remembered } from '../remember.js';
import { XmlScope } from './e4x/scope.js';
import { helpers } from './helpers.js';
import { JavaImporter, javaPackage } from './interop.js';
import { packageRoots } from './lacking.js';
import { expectLargeNumbers } from './large-numbers.js';
import { installDates } from './rhino/dates.js';
import { define, type Global } from './rhino/define.js';
import { caught, FILE, installErrors } from './rhino/errors.js';
import { installJson } from './rhino/json.js';
import { callWithFlags } from './rhino/patterns.js';
import { installStandardObjects } from './rhino/standard-objects.js';
import { HELPERS, parseScript, type Syntax } from './syntax.js';
import { translate } from './translate.js';

const compiled = remembered((keepsOrder: boolean) =>
  remembered(
    (source: string) => new vm.Script(translate(parseScript(source), { keepsOrder }).code, { filename: FILE }),
  ),
);

const rowFunctions = remembered((keepsOrder: boolean) =>
  remembered((isExact: boolean) =>
    remembered((syntax: Syntax) => {
      const { code, globals } = translate(syntax, { asFunction: true, keepsOrder, isExact });
      return new vm.Script(`${globals.length ? `var ${globals.join(', ')}; ` : ''}${code}`, { filename: FILE });
    }),
  ),
);

/** Under a command, a script's dates use the process's zone, which cannot be set to most offsets that have minutes. */
function checkZone(): void {
  if (platform.settings.hasOwnZone) return;
  const id = platform.property('user.timezone') ?? '';
  const offset = id.startsWith('GMT') ? zoneNamed(id).offsetAt(0) : 0;
  if (offset % HOUR && offset !== -new Date().getTimezoneOffset() * MINUTE)
    throw new UnsupportedError(
      'A script in this zone',
      `JavaScript cannot run in the zone ${id}. Set user.timezone to a region's name.`,
    );
}

export interface Variable {
  get: () => unknown;
  set: (value: unknown) => void;
}

/** The scope that a step's or entry's scripts share: JavaScript's standard objects as Rhino has them, and nothing of Node's. */
export class Realm {
  // An ordinary global object keeps variables as fast as in any program.
  readonly global = vm.createContext(vm.constants.DONT_CONTEXTIFY) as Global;
  #expectsLargeNumbers = false;

  /** `keepsOrder` is for scripts that may list an object's keys. It slows the setting of computed keys a little. */
  constructor(private readonly keepsOrder = false) {
    checkZone();
    const { global } = this;
    for (const name of ['console', 'WebAssembly', 'Atomics', 'SharedArrayBuffer', 'Promise'])
      Reflect.deleteProperty(global, name);
    installStandardObjects(global);
    installDates(global);
    installErrors(global);
    installJson(global, keepsOrder, () => this.#expectLargeNumbers());
    const xml = new XmlScope();
    this.define({
      [HELPERS]: {
        ...helpers,
        xml,
        caught: (thrown: unknown) => caught(global, thrown),
        withFlags: (target: unknown, name: string, ...values: unknown[]) => callWithFlags(global, target, name, values),
        evaluate: (source: unknown) => (typeof source === 'string' ? this.run(source) : source),
        translated: (source: unknown) =>
          typeof source === 'string' ? translate(parseScript(source), { keepsOrder }).code : source,
      },
      Packages: javaPackage(''),
      ...Object.fromEntries(packageRoots.map((root) => [root, javaPackage(`${root}.`)])),
      JavaImporter,
      ...xml.globals,
    });
    if (platform.settings.seed !== undefined) global.Math.random = () => platform.random();
  }

  define(globals: object): void {
    define(this.global, globals);
  }

  /** Runs a script once, and gives the value of its last statement. */
  run(source: string): unknown {
    return compiled(this.keepsOrder)(source).runInContext(this.global);
  }

  /** With `isExact`, the function is slower, and can compare numbers past 2^53 and join them to text. */
  compile(syntax: Syntax, isExact = false): () => void {
    if (isExact) this.#expectLargeNumbers();
    return rowFunctions(this.keepsOrder)(isExact)(syntax).runInContext(this.global) as () => void;
  }

  #expectLargeNumbers(): void {
    if (!this.#expectsLargeNumbers) expectLargeNumbers(this.global);
    this.#expectsLargeNumbers = true;
  }

  /** A variable by any name. */
  variable(name: string): Variable {
    const { global } = this;
    return {
      get() {
        if (name in global) return global[name];
        throw new ReferenceError(`${name} is not defined`);
      },
      set: (value) => (global[name] = value),
    };
  }

  /** Quicker access to variables, by names that the parser found in a script. */
  variablesIn(identifiers: Iterable<string>): Map<string, Variable> {
    const pairs = [...identifiers].map(
      (name) => `["${name}", { get: () => ${name}, set: (${HELPERS}) => { ${name} = ${HELPERS}; } }]`,
    );
    return new Map(vm.runInContext(`[${pairs.join(', ')}]`, this.global) as [string, Variable][]);
  }
}
