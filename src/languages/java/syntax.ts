import type { SyntaxNode } from '@lezer/common';
import { parser } from '@lezer/java';
import { UnsupportedError } from '../../values/errors.js';
import { MissingFieldError } from '../../values/layout.js';
import { withinStack } from '../../values/nesting.js';
import { ValueError } from '../../values/value.js';

/** Each operator in a chain such as `a + b + c` counts as one level. */
const MAX_DEPTH = 750;

/** A node of Java's syntax tree. `kind` is its name in the grammar of `@lezer/java`, or the token itself. */
export class Node {
  /** The child nodes, without comments and punctuation. */
  readonly parts: Node[] = [];
  readonly kind: string;
  readonly start: number;
  readonly end: number;

  constructor(
    syntax: SyntaxNode,
    private readonly source: string,
    depth = 0,
  ) {
    this.kind = syntax.name;
    this.start = syntax.from;
    this.end = syntax.to;
    if (depth > MAX_DEPTH) this.fail(`It is nested more than ${MAX_DEPTH} deep`);
    if (syntax.type.isError) this.fail(`"${source.slice(this.start).split('\n')[0].slice(0, 30)}" is not valid Java`);
    for (let child = syntax.firstChild; child; child = child.nextSibling) {
      if (!/Comment$|^[(){}[\].,:]$|^TypeArguments$/.test(child.name))
        this.parts.push(new Node(child, source, depth + 1));
    }
  }

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  get last(): Node {
    return this.parts[this.parts.length - 1];
  }

  find(kind: string): Node | undefined {
    return this.parts.find((part) => part.kind === kind);
  }

  all(kind: string): Node[] {
    return this.parts.filter((part) => part.kind === kind);
  }

  has(modifier: string): boolean {
    return this.find('Modifiers')?.find(modifier) !== undefined;
  }

  /** The name that this node declares. */
  get name(): string {
    return this.find('Definition')?.text ?? '';
  }

  /** The type in this node's declaration. */
  get declaredType(): Node {
    return (
      this.parts.find(({ kind }) => /^(void|var|\w+Type|\w*TypeName)$/.test(kind)) ?? this.fail('A type is missing')
    );
  }

  *walk(): Generator<Node> {
    yield this;
    for (const part of this.parts) yield* part.walk();
  }

  /** Throws a compile error. `missingName` is an unresolved name that could have been an input field. */
  fail(reason: string, missingName?: string): never {
    const line = this.source.slice(0, this.start).split('\n').length;
    const message = `The Java code does not compile: ${reason}, in line ${line}.`;
    throw missingName ? new MissingFieldError(message, missingName) : new ValueError(message);
  }

  refuse(): never {
    throw new UnsupportedError(`Java's ${this.kind.replace(/\B[A-Z]/g, ' $&').toLowerCase()}`);
  }
}

const members = parser.configure({ top: 'ClassContent' });

/** The parser reads `(Total) - 1` as a cast. Java does so only if the type is primitive. */
const isFalseCast = ({ kind, parts }: Node): boolean =>
  kind === 'CastExpression' && parts[0].kind !== 'PrimitiveType' && /^[+-]/.test(parts[1].text);

/** The parser reserves these words everywhere, but Java reserves them only in a module declaration. */
const MODULE_WORDS = /\b(to|with|uses|opens|exports|requires|provides|transitive)\b/g;

function parseMembers(source: string): Node {
  const masked = source.replace(MODULE_WORDS, (word) => `_${word.slice(1)}`);
  const tree = withinStack(
    'The Java code is nested too deeply.',
    () => new Node(members.parse(masked).topNode, source),
  );
  const name = [...tree.walk()].find(isFalseCast)?.parts[0];
  return name ? parseMembers(`${source.slice(0, name.start)}(${name.text})${source.slice(name.end)}`) : tree;
}

const IMPORT = /\s+|\/\/.*|\/\*[^]*?\*\/|;|import\s+(?:static\s+)?([\w$.\s*]+);/gy;

/** Splits off the leading imports. Their lines are left empty, so that line numbers stay correct. */
function splitImports(source: string): { imports: string[]; rest: string } {
  const matches = [...source.matchAll(IMPORT)];
  const head = matches.map(([text]) => text).join('');
  return {
    imports: matches.flatMap(([, name]) => (name ? [name.replace(/\s/g, '')] : [])),
    rest: head.replace(/[^\n]/g, '') + source.slice(head.length),
  };
}

export interface Parsed {
  imports: string[];
  node: Node;
}

export function parseClassBody(source: string): Parsed {
  const { imports, rest } = splitImports(source);
  return { imports, node: parseMembers(rest) };
}

export function parseExpression(source: string): Parsed {
  const { imports, rest } = splitImports(source);
  const tree = parseMembers(`Object result = (${rest}\n);`);
  const [declarator, ...others] = tree.parts[0].all('VariableDeclarator');
  if (others.length || tree.parts.length > 1) tree.fail('It is not one expression');
  return { imports, node: declarator.last };
}
