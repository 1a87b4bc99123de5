import path from 'node:path';
import { FileSystem } from '../../io/file-system/file-system.js';
import { readChunks, requireFile } from '../../io/file-system/input-file.js';
import type { Options } from '../connection/address.js';
import { plainSyntax, syntax, unescaped } from './syntax.js';

/** The files that a text's LOAD DATA LOCAL and LOAD XML LOCAL statements name, in order. */
export function localFilesIn(sql: string, hasEscapes: boolean): string[] {
  const { quoted, comment } = hasEscapes ? syntax : plainSyntax;
  const gap = `(?:\\s|${comment.source})`;
  // To the pattern, a text with a doubled quote is two texts with nothing between them.
  const named = `\\blocal${gap}+infile${gap}*((?:${quoted.source})+)`;
  return [...sql.matchAll(new RegExp(`${named}|${quoted.source}|${comment.source}`, 'gi'))].flatMap(([, literal]) => {
    if (!literal) return [];
    const [quote] = literal;
    const parts = literal.slice(1, -1).match(hasEscapes ? /\\[^]|''|""|[^]/g : /''|""|[^]/g) ?? [];
    const unescape = (part: string): string => (hasEscapes ? unescaped(part) : part);
    return parts.map((part) => (part === quote + quote ? quote : unescape(part))).join('');
  });
}

/** The bytes of a file that a statement names, if the connection's options let it be sent. */
export async function* sendableFile(name: string | undefined, options: Options): AsyncGenerator<Buffer> {
  if (name === undefined) throw new Error('The server asked for a file that the statement does not name.');
  const folder = options.get('allowLoadLocalInfileInPath');
  const allowsAny = options.isOn('allowLoadLocalInfile', !folder);
  if (!allowsAny && !folder) throw new Error('The option allowLoadLocalInfile=false forbids LOAD DATA LOCAL.');
  const files = new FileSystem();
  const file = await files.find(name);
  requireFile(file);
  if (!allowsAny) {
    const root = path.join(await files.realPath(files.localPath(folder)), path.sep);
    if (!(await files.realPath(file.archive?.path ?? file.path)).startsWith(root))
      throw new Error(`The file ${file.path} is not in ${folder}, the connection's allowLoadLocalInfileInPath.`);
  }
  yield* readChunks(file);
}
