import { RecordScanner, separatorNamedBy } from '../../formats/delimited/record-scanner.js';
import { FileSystem, resolveLocalPath } from '../../io/file-system/file-system.js';
import { requireFile } from '../../io/file-system/input-file.js';
import { localFileChunks } from '../../io/local-files.js';
import { TextSource } from '../../io/text/text-source.js';
import { utf8Chunks, withoutEndMark } from '../../io/text/transcode.js';
import type { Cell } from './compare-cells.js';
import { readTable, type SideReader } from './compare-tables.js';

export interface TextForm {
  separator?: string;
  encoding?: string;
}

/** Reads a delimited file with a header, or `URL#table`, or `URL#SELECT ...`. */
export function readSide(source: string, form: TextForm, reader: SideReader, signal: AbortSignal): Promise<void> {
  const [, url, tableOrQuery] = /^((?:jdbc:|sqlite:|\w+:\/\/)[^#]*)#(.+)$/s.exec(source) ?? [];
  return url ? readTable(url, tableOrQuery, reader, signal) : readFile(resolveLocalPath(source), form, reader);
}

/** The one separator that a header holds, or that Excel's `sep=` line names. */
function separatorOf(firstLine: string): string {
  const found = [...new Set(firstLine.replace(/"[^"]*"/g, '').match(/[,;\t|]/g))];
  if (found.length > 1)
    throw new Error(`The header has ${found.length} possible separators. Name one with --separator.`);
  return separatorNamedBy(firstLine) ?? found.at(0) ?? ',';
}

async function readFile(file: string, { separator, encoding = 'UTF-8' }: TextForm, reader: SideReader): Promise<void> {
  requireFile(await new FileSystem().stat(file));
  const refuse = (reason: string): never => {
    throw new Error(`${reason} Name it with --encoding.`);
  };
  const source = new TextSource(file, () => withoutEndMark(utf8Chunks(localFileChunks(file), encoding, refuse)), false);
  let hasHeader = false;
  try {
    let firstLine = '';
    for await (const chunk of source.peek((bytes) => Math.max(bytes.lastIndexOf('\n'), bytes.lastIndexOf('\r')) + 1)) {
      firstLine = /[^\r\n]+/.exec(chunk.toString())?.[0] ?? '';
      if (firstLine) break;
    }
    const scanner = new RecordScanner({ separator: separator ?? separatorOf(firstLine), enclosure: '"' });
    let isAtSeparatorLine = Boolean(separatorNamedBy(firstLine));
    for await (const chunk of source.chunks((bytes) => scanner.wholeRecords(bytes))) {
      for (scanner.load(chunk); scanner.next();) {
        if (scanner.isOpen) throw new Error('The file ends inside a quoted value.');
        if (isAtSeparatorLine) {
          isAtSeparatorLine = false;
          continue;
        }
        const cells: Cell[] = [];
        for (let i = 0; i < scanner.count; i++) cells.push(scanner.text(i) || null);
        if (hasHeader) reader.row(cells);
        else reader.columns(cells.map((name) => ({ name: name?.trim() ?? '', kind: 'file' })));
        hasHeader = true;
      }
    }
  } catch (error) {
    throw await source.explain(error);
  } finally {
    await source.close();
  }
  if (!hasHeader) throw new Error(`${file} is empty.`);
}
