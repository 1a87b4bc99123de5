import vm from 'node:vm';
import { isTextTooLong, messageOf, UnsupportedError } from '../../model/errors.js';
import { platform } from '../../values/platform.js';
import { ValueError } from '../../values/value.js';
import { HOUR, MINUTE, zoneNamed } from '../../values/zone.js';
import { Collection, Cursor } from '../jdk/collections.js';
import { Box, equal, JavaException } from '../jdk/objects.js';
import { datePattern, LONG, stylePattern } from '../masks.js';
import { remembered } from '../remember.js';
import { Namespace, XmlScope, xmlItems } from './e4x/values.js';
import { JavaImporter, JavaObject, javaPackage, scriptText, unwrap, wrap } from './interop.js';
import { packageRoots } from './lacking.js';
import { HELPERS, parseScript, type Syntax } from './syntax.js';
import { translate } from './translate.js';

const FILE = 'script';

/** Rhino has none of these, and scripts are known to lean on that. */
const laterStringMethods = ['startsWith', 'endsWith', 'includes', 'replaceAll', 'repeat', 'padStart', 'padEnd', 'at'];

const compiled = remembered((source: string) => new vm.Script(translate(parseScript(source)).code, { filename: FILE }));
const rowFunctions = remembered((syntax: Syntax) => {
  const { code, globals } = translate(syntax, true);
  return new vm.Script(`${globals.length ? `var ${globals.join(', ')}; ` : ''}${code}`, { filename: FILE });
});

const helpers = {
  /** What `for each` walks. */
  valuesOf(value: unknown): unknown[] {
    const java = unwrap(value);
    return java instanceof Collection
      ? java.items.map((item) => wrap(item))
      : (xmlItems(value) ?? Object.values(value ?? {}));
  },
  /** What `for (item in Iterator(value))` walks: Java's items, or a script object's pairs of key and value. */
  Iterator(value: object, wantsKeys = false): unknown[] {
    const java = unwrap(value);
    if (java instanceof Collection) return helpers.valuesOf(value);
    if (java instanceof Cursor) return java.items.slice(java.place).map((item) => wrap(item));
    const pairs = Array.isArray(value) ? [...value.entries()] : Object.entries(value);
    return wantsKeys ? pairs.map(([key]) => key) : pairs;
  },
  /** Rhino's `==`, which looks inside two Java strings or numbers, and takes an empty XML list for undefined. */
  equal(a: unknown, b: unknown): boolean {
    // eslint-disable-next-line eqeqeq -- this is the script's own operator
    if (a == b) return true;
    if (typeof a === 'function')
      return b === undefined ? xmlItems(a)?.length === 0 : xmlItems(a) !== undefined && scriptText(a) === scriptText(b);
    if (!(a instanceof JavaObject && b instanceof JavaObject)) return false;
    const [left, right] = [unwrap(a), unwrap(b)];
    return left === right || (left instanceof Box && equal(left, right));
  },
  translated: (source: unknown): unknown => (typeof source === 'string' ? translate(parseScript(source)).code : source),
};

/** Without a radix, Rhino reads a leading zero as octal. */
function rhinoParseInt(given: unknown, radix?: number): number {
  const text = String(given);
  const octal = Number(radix) ? null : /^\s*([+-]?)0(\d+)/.exec(text);
  return octal ? parseInt(octal[1] + octal[2], 8) : parseInt(text, radix);
}

function dateText(pattern: () => string, locale = ''): (this: Date) => string {
  return function () {
    return Number.isNaN(this.getTime()) ? 'Invalid Date' : datePattern(pattern(), locale).format(this.getTime());
  };
}

const dateMethods = {
  toString: dateText(() => "EEE MMM dd yyyy HH:mm:ss 'GMT'Z (zzz)", 'en_US'),
  toTimeString: dateText(() => "HH:mm:ss 'GMT'Z (zzz)", 'en_US'),
  toLocaleString: dateText(() => stylePattern(LONG, LONG)),
  toLocaleDateString: dateText(() => stylePattern(LONG, undefined)),
  toLocaleTimeString: dateText(() => stylePattern(undefined, LONG)),
};

const stringMethods = {
  equals(this: string, other: unknown): boolean {
    return String(this) === String(other);
  },
  equalsIgnoreCase(this: string, other: unknown): boolean {
    return String(this).toLowerCase() === String(other).toLowerCase();
  },
};

/** Adds properties that `for in` does not see. */
function define(target: object, properties: object): void {
  for (const [name, value] of Object.entries(properties) as [string, unknown][])
    Object.defineProperty(target, name, { value, writable: true, configurable: true });
}

/** A script's dates go by the process's zone, which cannot be set to most offsets that have minutes. */
function checkZone(): void {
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
  readonly global = vm.createContext(vm.constants.DONT_CONTEXTIFY) as typeof globalThis & Record<string, unknown>;

  constructor() {
    checkZone();
    const { global } = this;
    for (const name of ['console', 'WebAssembly', 'Atomics', 'SharedArrayBuffer', 'Promise'])
      Reflect.deleteProperty(global, name);
    for (const name of laterStringMethods) Reflect.deleteProperty(global.String.prototype, name);
    define(global.String.prototype, stringMethods);
    define(global.Date.prototype, dateMethods);
    const xml = new XmlScope();
    // Not an arrow, since scripts call it with `new`.
    function XML(source: unknown): object {
      return xml.parse(source);
    }
    this.define({
      [HELPERS]: {
        ...helpers,
        xml,
        evaluate: (source: unknown) => (typeof source === 'string' ? this.run(source) : source),
      },
      parseInt: rhinoParseInt,
      Packages: javaPackage(''),
      ...Object.fromEntries(packageRoots.map((root) => [root, javaPackage(`${root}.`)])),
      JavaImporter,
      XML,
      XMLList: XML,
      Namespace,
    });
    const { frozenAt, seed } = platform.settings;
    if (seed !== undefined) global.Math.random = () => platform.random();
    if (frozenAt === undefined) return;
    global.Date.now = () => frozenAt;
    global.Date = new Proxy(global.Date, {
      construct: (target, values) => Reflect.construct(target, values.length ? values : [frozenAt]) as object,
    });
  }

  define(globals: object): void {
    define(this.global, globals);
  }

  /** Runs a script once, and gives the value of its last statement. */
  run(source: string): unknown {
    return compiled(source).runInContext(this.global);
  }

  compile(syntax: Syntax): () => void {
    return rowFunctions(syntax).runInContext(this.global) as () => void;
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

/** What a script threw, which may be anything, as an error that names the line. */
export function scriptError(thrown: unknown): Error {
  if (thrown instanceof UnsupportedError) return thrown;
  const { stack } = Object(thrown) as Partial<Error>;
  const line = new RegExp(`[( ]${FILE}:(\\d+):`).exec(String(stack))?.[1];
  const text =
    thrown instanceof JavaException || thrown instanceof ValueError || isTextTooLong(thrown)
      ? messageOf(thrown)
      : String(thrown).replace(/^Error: /, '');
  return new ValueError(`The script failed${line ? ` in line ${line}` : ''}: ${text}`);
}
