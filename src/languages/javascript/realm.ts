import vm from 'node:vm';
import { UnsupportedError } from '../../values/errors.js';
import { memoize } from '../../values/memoize.js';
import { platform } from '../../values/platform.js';
import { HOUR, MINUTE, zoneNamed } from '../../values/zone.js';
import { packageRoots } from './analysis/java-usage.js';
import { XmlScope } from './e4x/scope.js';
import { helpers } from './helpers.js';
import { JavaImporter, javaPackage } from './interop/packages.js';
import { installLargeNumberSupport } from './large-numbers.js';
import { installDates } from './rhino/dates.js';
import { define, type Global } from './rhino/define.js';
import { caught, installErrors, SCRIPT_FILE_NAME } from './rhino/errors.js';
import { installJson } from './rhino/json.js';
import { callWithFlags } from './rhino/patterns.js';
import { installStandardObjects } from './rhino/standard-objects.js';
import { HELPERS, parseScript, type Syntax } from './syntax.js';
import { translate } from './translate.js';

const compiled = memoize((keepsOrder: boolean) =>
  memoize(
    (source: string) =>
      new vm.Script(translate(parseScript(source), { keepsOrder }).code, { filename: SCRIPT_FILE_NAME }),
  ),
);

const rowFunctions = memoize((keepsOrder: boolean) =>
  memoize((isExact: boolean) =>
    memoize((syntax: Syntax) => {
      const { code, globals } = translate(syntax, { asFunction: true, keepsOrder, isExact });
      return new vm.Script(`${globals.length ? `var ${globals.join(', ')}; ` : ''}${code}`, {
        filename: SCRIPT_FILE_NAME,
      });
    }),
  ),
);

/**
 * On the command line, a script's dates use the time zone of the process. That cannot be set to most offsets that have
 * minutes.
 */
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

/**
 * The scope that the scripts of a step or entry share. It has JavaScript's standard objects as they are in Rhino, and
 * none of Node's.
 */
export class Realm {
  // With an ordinary global object, global variables are as fast as in any other program.
  readonly global = vm.createContext(vm.constants.DONT_CONTEXTIFY) as Global;
  #hasLargeNumberSupport = false;

  /** Set `keepsOrder` if a script may list an object's keys. It makes assignments to computed keys a little slower. */
  constructor(private readonly keepsOrder = false) {
    checkZone();
    const { global } = this;
    for (const name of ['console', 'WebAssembly', 'Atomics', 'SharedArrayBuffer', 'Promise'])
      Reflect.deleteProperty(global, name);
    installStandardObjects(global);
    installDates(global);
    installErrors(global);
    installJson(global, keepsOrder, () => this.#enableLargeNumbers());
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

  /** Runs a script once, and returns the value of its last statement. */
  run(source: string): unknown {
    return compiled(this.keepsOrder)(source).runInContext(this.global);
  }

  /**
   * Compiles a script to a function. With `isExact` the function is slower, but it can compare numbers above 2^53 and
   * concatenate them.
   */
  compile(syntax: Syntax, isExact = false): () => void {
    if (isExact) this.#enableLargeNumbers();
    return rowFunctions(this.keepsOrder)(isExact)(syntax).runInContext(this.global) as () => void;
  }

  #enableLargeNumbers(): void {
    if (!this.#hasLargeNumberSupport) installLargeNumberSupport(this.global);
    this.#hasLargeNumberSupport = true;
  }

  /** Returns accessors for a variable, which may have any name. */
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

  /** Returns faster accessors than `variable` does. The names must be identifiers that the parser found in a script. */
  variablesIn(identifiers: Iterable<string>): Map<string, Variable> {
    const pairs = [...identifiers].map(
      (name) => `["${name}", { get: () => ${name}, set: (${HELPERS}) => { ${name} = ${HELPERS}; } }]`,
    );
    return new Map(vm.runInContext(`[${pairs.join(', ')}]`, this.global) as [string, Variable][]);
  }
}
