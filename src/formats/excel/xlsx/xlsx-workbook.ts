import { posix } from 'node:path';
import { Readable } from 'node:stream';
import { ZipFile } from 'yazl';
import type { Chunks } from '../../../io/streams/chunks.js';
import type { Sink } from '../../../io/streams/sink.js';
import { attribute, escapeAttribute } from '../../xml/markup.js';
import { UnsupportedError } from '../../../values/errors.js';
import { platform } from '../../../values/platform.js';
import { dateInRunZone } from '../../../values/zoned-date.js';
import { wholeText } from '../../texts.js';
import { attributeOf, elements, withAttribute } from './xlsx-markup.js';
import { contentsOf, partsOf, relationsOf, relationsPartOf, type Contents, type Parts } from './xlsx-package.js';

const SCHEMAS = 'http://schemas.openxmlformats.org';
const MAIN = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONS = `${SCHEMAS}/officeDocument/2006/relationships`;
const TYPES = '[Content_Types].xml';
const [FIRST_OWN_FORMAT, COMPRESSION_LEVEL] = [164, 2];

const relation = (id: string, type: string, target: string): string =>
  `<Relationship Id="${id}" Type="${RELATIONS}/${type}" Target="${target}"/>`;
const relations = (content: string): string =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${content}</Relationships>`;
const override = (part: string, type: string): string =>
  `<Override PartName="/${part}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;
const partOf =
  (xml: string): (() => Chunks) =>
  () => [Buffer.from(xml)];

const EMPTY_SHEET = `<worksheet ${MAIN}><sheetData/></worksheet>`;
const PLAIN = '<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>';
const EMPTY_WORKBOOK = {
  [TYPES]:
    `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/>` +
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>' +
    `${override('xl/workbook.xml', 'sheet.main')}${override('xl/styles.xml', 'styles')}</Types>`,
  '_rels/.rels': relations(relation('book', 'officeDocument', 'xl/workbook.xml')),
  'xl/_rels/workbook.xml.rels': relations(relation('styles', 'styles', 'styles.xml')),
  'xl/workbook.xml': `<workbook ${MAIN}><bookViews><workbookView/></bookViews><sheets></sheets><calcPr/></workbook>`,
  'xl/styles.xml':
    `<styleSheet ${MAIN}><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">` +
    '<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>' +
    `<borders count="1"><border/></borders><cellStyleXfs count="1">${PLAIN}</cellStyleXfs><cellXfs count="1">${PLAIN}</cellXfs></styleSheet>`,
};

/** An .xlsx workbook as its parts. Those that are not changed are copied as they are. */
export class XlsxWorkbook {
  private constructor(
    readonly parts: Parts,
    readonly contents: Contents,
    private styles: string,
  ) {}

  static async open(file: string | undefined): Promise<XlsxWorkbook> {
    const parts = file
      ? await partsOf(file)
      : new Map(Object.entries(EMPTY_WORKBOOK).map(([name, xml]) => [name, partOf(xml)]));
    const contents = file
      ? await contentsOf(parts)
      : { workbookPart: 'xl/workbook.xml', stylesPart: 'xl/styles.xml', stringsPart: '', sheets: [], is1904: false };
    return new XlsxWorkbook(parts, contents, await wholeText(parts.get(contents.stylesPart)?.() ?? []));
  }

  chunks(part: string): Chunks {
    return this.parts.get(part)?.() ?? [];
  }

  async edit(part: string, change: (xml: string) => string): Promise<void> {
    this.parts.set(part, partOf(change(await wholeText(this.chunks(part)))));
  }

  /** Makes the sheet at an index, which may be one past the last, an empty one or a copy of another. */
  async putSheet(index: number, name: string, model: string | undefined): Promise<void> {
    const { sheets, workbookPart } = this.contents;
    if (index === sheets.length) {
      const part = this.#freeName(posix.join(posix.dirname(workbookPart), 'worksheets/sheet.xml'));
      const id = posix.basename(part);
      sheets.push({ name, part });
      await this.#append(TYPES, 'Types', override(part, 'worksheet'));
      await this.#append(relationsPartOf(workbookPart), 'Relationships', relation(id, 'worksheet', `worksheets/${id}`));
      const numbers = (await wholeText(this.chunks(workbookPart))).match(/(?<=sheetId=["'])\d+/g) ?? [];
      const sheetId = Math.max(0, ...numbers.map(Number)) + 1;
      await this.#append(
        workbookPart,
        'sheets',
        `<sheet xmlns:r="${RELATIONS}"${attribute('name', name)} sheetId="${sheetId}" r:id="${id}"/>`,
      );
    }
    const { part } = sheets[index];
    if (model === part) return;
    this.parts.delete(relationsPartOf(part));
    if (model) await this.#copy(model, part);
    else this.parts.set(part, partOf(EMPTY_SHEET));
  }

  /** Sets an attribute of the nth element of a name in the workbook's own part. */
  setAttribute(element: string, index: number, name: string, value: string | number): Promise<void> {
    let seen = 0;
    return this.edit(this.contents.workbookPart, (xml) =>
      xml.replace(elements(element), (each) => (seen++ === index ? withAttribute(each, name, value) : each)),
    );
  }

  style(base: number, format: string): number {
    const listed = (parent: string, child: string): string[] =>
      this.styles.match(elements(parent))?.[0].match(elements(child)) ?? [];
    const [formats, styles] = [listed('numFmts', 'numFmt'), listed('cellXfs', 'xf')];
    if (!styles.length)
      throw new Error('The workbook has no cell styles to add to. Save it again with Excel or LibreOffice.');
    const numberOf = (each: string): number => Number(attributeOf(each, 'numFmtId'));
    const known = formats.find((each) => attributeOf(each, 'formatCode') === escapeAttribute(format));
    const taken = this.styles.match(elements('numFmt')) ?? [];
    const number = known ? numberOf(known) : Math.max(FIRST_OWN_FORMAT, ...taken.map((each) => numberOf(each) + 1));
    if (!known) formats.push(`<numFmt numFmtId="${number}"${attribute('formatCode', format)}/>`);
    const style = withAttribute(withAttribute(styles[base], 'numFmtId', number), 'applyNumberFormat', 1);
    if (!styles.includes(style)) styles.push(style);
    const listOf = (name: string, items: string[]): string =>
      `<${name} count="${items.length}">${items.join('')}</${name}>`;
    this.styles = this.styles
      .replace(elements('numFmts'), '')
      .replace(/<styleSheet[^>]*>/, (start) => start + listOf('numFmts', formats))
      .replace(elements('cellXfs'), () => listOf('cellXfs', styles));
    return styles.indexOf(style);
  }

  async save(file: Sink): Promise<void> {
    const { workbookPart, stylesPart } = this.contents;
    if (stylesPart) this.parts.set(stylesPart, partOf(this.styles));
    // The cells under formulas may have changed, so their saved values and order are stale.
    await this.setAttribute('calcPr', 0, 'fullCalcOnLoad', 1);
    this.parts.delete(posix.join(posix.dirname(workbookPart), 'calcChain.xml'));
    for (const part of [TYPES, relationsPartOf(workbookPart)])
      await this.edit(part, (xml) => xml.replace(/<[^<>]*calcChain[^<>]*\/>/, ''));
    const zip = new ZipFile();
    const output = zip.outputStream as Readable;
    zip.on('error', (error: Error) => output.destroy(error));
    for (const [name, chunks] of this.parts) {
      const source = Readable.from(chunks(), { objectMode: false }).on('error', (error) => output.destroy(error));
      zip.addReadStream(source, name, { mtime: dateInRunZone(platform.now()), compressionLevel: COMPRESSION_LEVEL });
    }
    zip.end();
    for await (const bytes of output) await file.write(bytes as Buffer);
  }

  /** Copies a part with the drawings, charts and comments that belong to it. Pictures are shared. */
  async #copy(from: string, to: string): Promise<void> {
    this.parts.set(to, this.parts.get(from) ?? partOf(''));
    const links = this.parts.get(relationsPartOf(from));
    if (links) this.parts.set(relationsPartOf(to), links);
    for (const { id, type, part } of await relationsOf(this.parts, from)) {
      if (/^(table|pivotTable)$/.test(type)) throw new UnsupportedError('Copying a template sheet that holds a table');
      if (type === 'image' || !this.parts.has(part)) continue;
      const copy = this.#freeName(part);
      await this.#copy(part, copy);
      await this.edit(TYPES, (xml) =>
        xml.replace(elements('Override'), (each) =>
          attributeOf(each, 'PartName') === `/${part}` ? each + withAttribute(each, 'PartName', `/${copy}`) : each,
        ),
      );
      await this.edit(relationsPartOf(to), (xml) =>
        xml.replace(elements('Relationship'), (each) =>
          attributeOf(each, 'Id') === id ? withAttribute(each, 'Target', `/${copy}`) : each,
        ),
      );
    }
  }

  #freeName(like: string): string {
    for (let number = 1; ; number++) {
      const name = like.replace(/\d*(\.\w+)$/, (_, extension: string) => number + extension);
      if (!this.parts.has(name)) return name;
    }
  }

  #append(part: string, parent: string, element: string): Promise<void> {
    return this.edit(part, (xml) => {
      if (!xml.includes(`</${parent}>`)) throw new Error(`Its part ${part} is in a form that cannot be edited.`);
      return xml.replace(`</${parent}>`, (end) => element + end);
    });
  }
}
