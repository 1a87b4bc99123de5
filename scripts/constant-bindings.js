// V8 builds a module's constants into optimised code, but it looks up the module's functions, classes and exports at
// each use. That makes the work on rows 2 to 5% slower, so this plugin declares them as constants in the bundle.
// TypeScript already forbids assigning to a function or a class.

const isFunction = ({ type }) => type === 'FunctionDeclaration';

/** rolldown writes a class as `var Name = class {}`. */
const isClass = ({ kind, declarations }) => kind === 'var' && declarations[0].init?.type === 'ClassExpression';

function constantsOf(statement) {
  if (isFunction(statement)) return [statement.id.name];
  return statement.kind === 'const' || isClass(statement) ? statement.declarations.map(({ id }) => id.name) : [];
}

/** An exported name is not a constant to V8, even within its own module, so a second name is exported in its place. */
function exportsByAlias(specifiers, constants) {
  const lines = specifiers.map(({ local, exported }) => {
    if (!constants.has(local.name)) return `export { ${local.name} as ${exported.name} };`;
    const alias = `exported$${exported.name}`;
    return `const ${alias} = ${local.name}; export { ${alias} as ${exported.name} };`;
  });
  return lines.join('\n');
}

export const constantBindings = {
  name: 'constant-bindings',
  renderChunk(code, { isEntry }) {
    if (isEntry) return null;
    const { body } = this.parse(code);
    const constants = new Set(body.flatMap(constantsOf));

    const functions = [];
    const others = [];
    for (const [index, statement] of body.entries()) {
      const comments = code.slice(body[index - 1]?.end ?? 0, statement.start);
      const text = code.slice(statement.start, statement.end);
      if (isFunction(statement)) functions.push(`const ${statement.id.name} = ${text};\n`);
      others.push(comments, isFunction(statement) ? '' : rewritten(statement, text, constants));
    }
    // The functions come first, because code may call a function above its declaration.
    return [...functions, ...others].join('');
  },
};

function rewritten(statement, text, constants) {
  if (isClass(statement)) return text.replace('var', 'const');
  const isExportList = statement.type === 'ExportNamedDeclaration' && !statement.source && !statement.declaration;
  return isExportList ? exportsByAlias(statement.specifiers, constants) : text;
}
