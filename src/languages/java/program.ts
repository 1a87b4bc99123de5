import { UnsupportedError } from '../../values/errors.js';
import { ValueError } from '../../values/value.js';
import { findClass, JavaType, typeNamed, type Member } from '../jdk/types.js';
import '../shared/java-library.js';
import { runtime } from './runtime.js';
import type { Node } from './syntax.js';

/** A Java expression, compiled to JavaScript. */
export interface Code {
  text: string;
  type: JavaType;
  /** Whether it is a literal, which may be narrowed to the type that it is assigned to. */
  isLiteral?: boolean;
}

/** The JavaScript that one step's Java compiles to. The user's own text appears in it only as quoted property keys. */
export class Program {
  /** The user's own classes, by simple name. */
  readonly classes = new Map<string, JavaType>();
  /** The variable that holds each of the user's classes, and the class that declares each of their members. */
  readonly variables = new Map<JavaType, string>();
  readonly owners = new Map<Member, JavaType>();
  /** Whether the program uses a class that has side effects. */
  hasEffects = false;
  readonly #constants = new Map<unknown, string>();
  #names = 0;

  constructor(readonly imports: string[]) {}

  newName(): string {
    return `v${this.#names++}`;
  }

  /** Returns the name of a variable through which the generated code can reach `value`. */
  constant(value: unknown): string {
    if (!this.#constants.has(value)) this.#constants.set(value, this.newName());
    return this.#constants.get(value) as string;
  }

  /** Finds a class by its simple or full name, using the imports. */
  findType(name: string): JavaType | undefined {
    const [first, ...inner] = name.split('.');
    const rest = inner.map((part) => `.${part}`).join('');
    const userClass = this.classes.get(inner.at(-1) ?? first);
    if (userClass && this.classes.has(first)) return userClass;
    const imported = this.imports.find((each) => each.endsWith(`.${first}`));

    const packages = [
      'java.lang.',
      ...this.imports.filter((each) => each.endsWith('*')).map((each) => each.slice(0, -1)),
      '',
    ];

    const found = imported
      ? findClass(imported + rest)
      : packages.map((prefix) => findClass(prefix + name)).find(Boolean);
    if (found?.hasEffects) this.hasEffects = true;
    return found;
  }

  /** Generates the JavaScript class for `new Parent() { ... }`. */
  anonymousClass(_parent: JavaType, _body: Node, _scope: Scope): Code;
  anonymousClass(): Code {
    throw new UnsupportedError('An anonymous class in a Java expression');
  }

  refuseClass(name: string): never {
    throw new UnsupportedError(`The Java class ${this.imports.find((each) => each.endsWith(`.${name}`)) ?? name}`);
  }

  /**
   * Returns the type that a node names, with an array dimension for each `[]` of `declarator`. As in Kettle, type
   * arguments are ignored.
   */
  typeOf(node: Node, declarator?: Node): JavaType {
    const arrayOf = (type: JavaType, owner?: Node): JavaType =>
      (owner?.all('Dimension') ?? []).reduce((each) => each.array, type);
    if (node.kind === 'void' || node.kind === 'PrimitiveType') return arrayOf(typeNamed(node.text), declarator);
    if (node.kind === 'ArrayType' || node.kind === 'GenericType')
      return arrayOf(arrayOf(this.typeOf(node.parts[0]), node), declarator);
    const name = node.text.replace(/<.*>|\s/gs, '');
    return arrayOf(this.findType(name) ?? this.refuseClass(name), declarator);
  }

  /** Compiles the generated statements in `body`, and returns a function that runs them. */
  link<Result>(body: string): () => Result {
    const names = [...this.#constants.values()];
    try {
      // eslint-disable-next-line @typescript-eslint/no-implied-eval -- compiling to JavaScript is the point
      const run = new Function('$', 'constants', `'use strict'; const [${names.join(', ')}] = constants; ${body}`) as (
        ...values: unknown[]
      ) => Result;
      return () => run(runtime, [...this.#constants.keys()]);
    } catch (error) {
      if (error instanceof RangeError) throw new ValueError('The Java code is nested too deeply.');
      // Jumps and labels follow the same rules in both languages, so only JavaScript's compiler checks them.
      const reason = (error as Error).message.replace(/label_(\w+)/, (_, hex: string) =>
        Buffer.from(hex, 'hex').toString(),
      );
      throw new ValueError(`The Java code does not compile: ${reason}.`);
    }
  }
}

/**
 * A class whose members are in scope. `self` is the variable that holds its instance, and is undefined in static code.
 */
export interface Frame {
  type: JavaType;
  self: string | undefined;
}

/** The variables that are visible at one place in the code. */
export class Scope {
  readonly #variables = new Map<string, Code>();

  constructor(
    readonly program: Program,
    private readonly outer?: Scope,
    /** Set on the scope of a member's body. */
    readonly frame?: Frame,
    private readonly ownResult?: JavaType,
  ) {}

  /** The return type of the enclosing method. */
  get result(): JavaType | undefined {
    return this.ownResult ?? this.outer?.result;
  }

  /** This scope and those around it, innermost first. */
  get chain(): Scope[] {
    return [this, ...(this.outer?.chain ?? [])];
  }

  get frames(): Frame[] {
    return this.chain.flatMap(({ frame }) => frame ?? []);
  }

  child(): Scope {
    return new Scope(this.program, this);
  }

  declare(name: string, type: JavaType, text = this.program.newName()): string {
    this.#variables.set(name, { text, type });
    return text;
  }

  ownVariable(name: string): Code | undefined {
    return this.#variables.get(name);
  }
}

/** The type of the literal `null`. */
export const NULL = new JavaType('null');
