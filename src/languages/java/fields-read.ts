import { parseClassBody } from './syntax.js';
import type { Sources } from './transform-class.js';

const TOKEN = /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\p{L}\p{N}_$]+|[=!]=|\S/gu;
const KETTLE_METHODS = /^(get|getRow|putRow|createOutputRow)$/;

/** The source without comments, and with one blank between any two tokens. */
const spaced = (source: string): string =>
  (source.match(TOKEN) ?? []).filter((token) => !/^\/[/*]/.test(token)).join(' ');

/**
 * The fields that a class reads, if it keeps its rows in variables and uses those only in the usual ways: to get and set
 * fields by their names, and to put the rows out. Otherwise it may see any value, and this gives undefined.
 */
export function fieldsReadBy({ main, others }: Sources): string[] | undefined {
  const declared = [...parseClassBody(main).node.walk()].filter(({ kind }) => kind === 'MethodDeclaration');
  if (others.length || main.includes('\\u') || declared.some(({ name }) => KETTLE_METHODS.test(name))) return undefined;

  const source = spaced(main);
  const variables = [...source.matchAll(/ (\w+) = (?:getRow|createOutputRow) \(/g)].map(([, name]) => name);
  const row = `(?:${variables.join('|')})`;
  const resized = String.raw`createOutputRow \( ${row} , data \. outputRowMeta \. size \( \) \)`;
  const helper = String.raw`(?<!\. )get \( Fields \. (?:In|Out) , "([^"\\]*)" \) \.`;
  const usualWays = [
    String.raw`(?<=[;{}] )(?:Object \[ \] )?${row} = (?:getRow \( \)|${resized}) (?=;)`,
    String.raw`(?<=[(|&] )${row} [=!]= null`,
    String.raw`(?<!\. )putRow \( data \. outputRowMeta , ${row} \)`,
    String.raw`${helper} setValue \( ${row} ,`,
    String.raw`${helper} get\w+ \( ${row} \)`,
  ];

  const names: string[] = [];
  const rest = source.replace(new RegExp(usualWays.join('|'), 'g'), (_, __, name?: string) => {
    if (name !== undefined) names.push(name);
    return '';
  });
  const otherWays = new RegExp(String.raw`(?<![\w$])(?:${row}|getRow|getRowFrom|outputRowMeta)(?![\w$])`);
  return variables.length && !otherWays.test(rest.replace(TOKEN, (token) => (token.startsWith('"') ? '' : token)))
    ? names
    : undefined;
}
