import { UnsupportedError } from '../../values/errors.js';
import { JavaType, typeNamed, type Member, type Parameter } from '../jdk/types.js';
import { OBJECT, VOID } from './conversions.js';
import { argumentsOf, valueAs } from './expressions.js';
import { resolveCall } from './members.js';
import { Program, Scope, type Code } from './program.js';
import { defaultValue } from './runtime.js';
import { initializerOf, statement, statements } from './statements.js';
import type { Node } from './syntax.js';

/** The library's types that a user's class may extend or implement. */
const extendableTypes = new Set(
  ['Object', 'Comparable', 'Comparator', 'Serializable', 'Function', 'Predicate', 'Consumer', 'TransformClassBase'].map(
    typeNamed,
  ),
);

const parameterNodes = (node: Node): Node[] => node.find('FormalParameters')?.parts ?? [];

/** One of the user's classes or interfaces. */
class UserClass {
  readonly type: JavaType;
  /** Each member, with the node that declares it. An implicit constructor has no node. */
  readonly #declared = new Map<Member, Node | undefined>();

  constructor(
    name: string,
    private readonly body: Node,
    findParents: () => JavaType[],
    private readonly outer: Scope,
    private readonly isInterface = false,
  ) {
    this.type = new JavaType(
      name,
      () => this.#checkedParents(findParents()),
      () => this.#findMembers(),
    );
    this.program.variables.set(this.type, this.program.newName());
  }

  get program(): Program {
    return this.outer.program;
  }

  /** Generates the JavaScript class. To create an object, call `new` and then the method under a constructor's key. */
  emit(base: string): string {
    const { program, type } = this;
    const fields = [...type.members.values()].flat().filter((member) => member.isField && this.#declared.has(member));

    const lines = [
      `get javaType() { return ${program.constant(type)}; }`,
      ...fields.map(
        ({ key, isStatic, type }) =>
          `${isStatic ? 'static ' : ''}[${JSON.stringify(key)}] = ${JSON.stringify(defaultValue(type))};`,
      ),
      ...[...this.#declared].flatMap(([member, node]) =>
        member.isField || node?.last.kind === ';' ? [] : [this.#method(member, node)],
      ),
      `#initialize() { ${this.#initializers(false)} }`,
      `static initialize() { ${this.#initializers(true)} }`,
    ];

    return `class ${program.variables.get(type)} extends ${program.variables.get(type.parents[0]) ?? base} {\n${lines.join('\n')}\n}`;
  }

  #checkedParents(parents: JavaType[]): JavaType[] {
    const unsupported = parents.find((parent) => !extendableTypes.has(parent) && !this.program.variables.has(parent));
    if (unsupported) throw new UnsupportedError(`Extending the Java class ${unsupported.name}`);
    return [...parents, OBJECT];
  }

  #findMembers(): Member[] {
    const { program, body } = this;
    const add = (member: Member, node?: Node): void => {
      this.#declared.set(member, node);
      program.owners.set(member, this.type);
    };

    const callable = (name: string, type: JavaType, node?: Node): Member => {
      const parameters = (node ? parameterNodes(node) : []).map((each): Parameter => {
        const declared = program.typeOf(each.declaredType, each);
        return { type: each.kind === 'SpreadParameter' ? declared.array : declared, takesNull: true };
      });
      const isVariadic = node !== undefined && parameterNodes(node).at(-1)?.kind === 'SpreadParameter';
      return {
        name,
        type,
        parameters,
        isVariadic,
        isField: false,
        isStatic: node?.has('static') ?? false,
        key: this.#keyOf(name, parameters),
      };
    };

    for (const node of body.parts) {
      if (node.kind === 'MethodDeclaration')
        add(callable(node.name, program.typeOf(node.declaredType, node), node), node);
      if (node.kind === 'ConstructorDeclaration') add(callable('new', VOID, node), node);
      for (const declarator of node.all('VariableDeclarator')) {
        const { name } = declarator;
        const type = program.typeOf(node.declaredType, declarator);
        const isStatic = this.isInterface || node.has('static');
        add(
          { name, type, isStatic, isField: true, parameters: [], isVariadic: false, key: `${this.type.name}.${name}` },
          declarator,
        );
      }
    }

    if (!body.find('ConstructorDeclaration')) add(callable('new', VOID));
    return [...this.#declared.keys()];
  }

  /**
   * Returns the name of the generated method. An override of a library method keeps its plain name, because the library
   * calls it by that name.
   */
  #keyOf(name: string, parameters: Parameter[]): string {
    const inherited = this.type.parents.flatMap((parent) => parent.members.get(name) ?? []);
    const overridden = inherited.find(
      (member) =>
        !member.isField &&
        member.parameters.length === parameters.length &&
        member.parameters.every(
          ({ type }, i) => type === parameters[i].type || (member.run && type === OBJECT && name.startsWith('compare')),
        ),
    );
    const signature = `${name}(${parameters.map(({ type }) => type.name).join()})`;
    if (name === 'new') return `${this.type.name} ${signature}`;
    return overridden ? (overridden.key ?? name) : signature;
  }

  /** Creates the scope of a member's body, and the statement that binds `this` to a variable there. */
  #memberScope(isStatic: boolean, result = VOID): { scope: Scope; prologue: string } {
    const self = isStatic ? undefined : this.program.newName();
    return {
      scope: new Scope(this.program, this.outer, { type: this.type, self }, result),
      prologue: self ? `const ${self} = this;` : '',
    };
  }

  #initializers(isStatic: boolean): string {
    const { scope, prologue } = this.#memberScope(isStatic);
    const fields = new Map([...this.#declared].map(([member, node]) => [node, member]));
    const lines = this.body.parts.flatMap((node) => {
      if (node.kind === (isStatic ? 'StaticInitializer' : 'Block'))
        return [statement(isStatic ? node.last : node, scope)];
      return node.all('VariableDeclarator').flatMap((declarator) => {
        const member = fields.get(declarator);
        const value = initializerOf(declarator);
        return value && member?.isStatic === isStatic
          ? [`this[${JSON.stringify(member.key)}] = ${valueAs(member.type, value, scope)};`]
          : [];
      });
    });
    return [prologue, ...lines].join('\n');
  }

  #method({ name, key, isStatic, type, parameters }: Member, node: Node | undefined): string {
    const { scope, prologue } = this.#memberScope(isStatic, type);
    const names = (node ? parameterNodes(node) : []).map((each, i) =>
      scope.declare((each.find('VariableDeclarator') ?? each).name, parameters[i].type),
    );
    const chained = node?.last.find('ExplicitConstructorInvocation');
    const body = statements(node?.last.parts.filter((part) => part !== chained) ?? [], scope);
    const text = name === 'new' ? `${this.#constructorPrologue(chained, scope)} ${body} return this;` : body;
    return `${isStatic ? 'static ' : ''}[${JSON.stringify(key)}](${names.join(', ')}) { ${prologue}\n${text}\n}`;
  }

  /** Generates the start of a constructor: the call of `this(...)` or `super(...)`, and the field initializers. */
  #constructorPrologue(call: Node | undefined, scope: Scope): string {
    const isOwn = call?.find('this') !== undefined;
    const type = isOwn ? this.type : this.type.parents[0];
    const initialize = isOwn ? '' : 'this.#initialize();';
    if (!this.program.variables.has(type)) return initialize;
    const { member, values } = resolveCall(
      type,
      'new',
      call ? argumentsOf(call, scope) : [],
      call ?? this.body,
      this.program,
    );
    return `this[${JSON.stringify(member.key)}](${values.join(', ')}); ${initialize}`;
  }
}

/** A program that has user-defined classes. */
export class ClassProgram extends Program {
  readonly #named: UserClass[] = [];

  override anonymousClass(parent: JavaType, body: Node, scope: Scope): Code {
    const created = new UserClass(`${parent.simpleName}$${this.newName()}`, body, () => [parent], scope);
    return { type: created.type, text: created.emit('Object') };
  }

  /**
   * Adds a class and the classes declared inside it. If the class has only one instance, `self` is the variable that
   * holds it. Only then can inner classes use its instance members.
   */
  add(
    name: string,
    body: Node,
    findParents: () => JavaType[],
    outer = new Scope(this),
    self?: string,
    isInterface?: boolean,
  ): JavaType {
    const added = new UserClass(name, body, findParents, outer, isInterface);
    this.classes.set(name, added.type);
    const inside = new Scope(this, outer, { type: added.type, self });
    for (const node of body.parts) {
      if (/^(Enum|Record|AnnotationType)Declaration$/.test(node.kind)) node.refuse();
      if (node.kind !== 'ClassDeclaration' && node.kind !== 'InterfaceDeclaration') continue;
      const interfaces = (node.find('SuperInterfaces') ?? node.find('ExtendsInterfaces'))?.last.parts ?? [];
      const findSupertypes = (): JavaType[] =>
        [node.find('Superclass')?.last ?? [], interfaces].flat().map((each) => this.typeOf(each));
      this.add(node.name, node.last, findSupertypes, inside, undefined, node.kind === 'InterfaceDeclaration');
    }
    this.#named.push(added);
    return added.type;
  }

  /**
   * Generates the statements that define every class and set its static fields. `bases` gives the JavaScript class that
   * implements a library type.
   */
  emit(bases: Map<JavaType, string>): string {
    const depth = ({ parents }: JavaType): number => (parents.length ? 1 + depth(parents[0]) : 0);
    const definitions = this.#named
      .toSorted((a, b) => depth(a.type) - depth(b.type))
      .map((each) => each.emit(bases.get(each.type.parents[0]) ?? 'Object'));
    return [...definitions, ...this.#named.map(({ type }) => `${this.variables.get(type)}.initialize();`)].join('\n');
  }
}
