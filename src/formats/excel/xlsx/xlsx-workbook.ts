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
import { partsOf, type Parts } from '../zip-parts.js';
import { attributeOf, elements, withAttribute } from './xlsx-markup.js';
import { contentsOf, relationsOf, relationsPartOf, type Contents } from './xlsx-package.js';

const SCHEMAS = 'http://schemas.openxmlformats.org';
const MAIN_NAMESPACE = `xmlns="${SCHEMAS}/spreadsheetml/2006/main"`;
const RELATIONS_NAMESPACE = `${SCHEMAS}/officeDocument/2006/relationships`;
const CONTENT_TYPES_PART = '[Content_Types].xml';
const FIRST_CUSTOM_FORMAT = 164;
const COMPRESSION_LEVEL = 2;

const relationXml = (id: string, type: string, target: string): string =>
  `<Relationship Id="${id}" Type="${RELATIONS_NAMESPACE}/${type}" Target="${target}"/>`;
const relationsXml = (content: string): string =>
  `<Relationships xmlns="${SCHEMAS}/package/2006/relationships">${content}</Relationships>`;
const contentTypeXml = (part: string, type: string): string =>
  `<Override PartName="/${part}" ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.${type}+xml"/>`;
const countedList = (name: string, items: string[]): string =>
  `<${name} count="${items.length}">${items.join('')}</${name}>`;
const textPart =
  (xml: string): (() => Chunks) =>
  () => [Buffer.from(xml)];

const EMPTY_SHEET = `<worksheet ${MAIN_NAMESPACE}><sheetData/></worksheet>`;
const PLAIN_STYLE = '<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>';
const EMPTY_WORKBOOK = {
  [CONTENT_TYPES_PART]:
    `<Types xmlns="${SCHEMAS}/package/2006/content-types"><Default Extension="xml" ContentType="application/xml"/>` +
    '<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>' +
    `${contentTypeXml('xl/workbook.xml', 'sheet.main')}${contentTypeXml('xl/styles.xml', 'styles')}</Types>`,
  '_rels/.rels': relationsXml(relationXml('book', 'officeDocument', 'xl/workbook.xml')),
  'xl/_rels/workbook.xml.rels': relationsXml(relationXml('styles', 'styles', 'styles.xml')),
  'xl/workbook.xml': `<workbook ${MAIN_NAMESPACE}><bookViews><workbookView/></bookViews><sheets></sheets><calcPr/></workbook>`,
  'xl/styles.xml':
    `<styleSheet ${MAIN_NAMESPACE}><fonts count="1"><font><sz val="11"/><name val="Calibri"/></font></fonts><fills count="2">` +
    '<fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>' +
    `<borders count="1"><border/></borders><cellStyleXfs count="1">${PLAIN_STYLE}</cellStyleXfs><cellXfs count="1">${PLAIN_STYLE}</cellXfs></styleSheet>`,
};

/** An .xlsx workbook, held as its parts. Parts that are not edited are copied unchanged. */
export class XlsxWorkbook {
  private constructor(
    readonly parts: Parts,
    readonly contents: Contents,
    private styles: string,
  ) {}

  /** Without a file, the workbook starts with no sheets. */
  static async open(file: string | undefined): Promise<XlsxWorkbook> {
    if (file) {
      const parts = await partsOf(file);
      const contents = await contentsOf(parts);
      return new XlsxWorkbook(parts, contents, await wholeText(parts.get(contents.stylesPart)?.() ?? []));
    }

    const parts = new Map(Object.entries(EMPTY_WORKBOOK).map(([name, xml]) => [name, textPart(xml)]));
    const contents = {
      workbookPart: 'xl/workbook.xml',
      stylesPart: 'xl/styles.xml',
      stringsPart: '',
      sheets: [],
      is1904: false,
    };
    return new XlsxWorkbook(parts, contents, EMPTY_WORKBOOK['xl/styles.xml']);
  }

  chunks(part: string): Chunks {
    return this.parts.get(part)?.() ?? [];
  }

  async edit(part: string, change: (xml: string) => string): Promise<void> {
    this.parts.set(part, textPart(change(await wholeText(this.chunks(part)))));
  }

  /** Replaces the sheet at an index, or adds one at the end. It is a copy of `templatePart`, or else empty. */
  async putSheet(index: number, name: string, templatePart: string | undefined): Promise<void> {
    const { sheets, workbookPart } = this.contents;
    if (index === sheets.length) {
      const part = this.#freeName(posix.join(posix.dirname(workbookPart), 'worksheets/sheet.xml'));
      const id = posix.basename(part);
      sheets.push({ name, part });
      await this.#append(CONTENT_TYPES_PART, 'Types', contentTypeXml(part, 'worksheet'));
      await this.#append(
        relationsPartOf(workbookPart),
        'Relationships',
        relationXml(id, 'worksheet', `worksheets/${id}`),
      );

      const sheetIds = (await wholeText(this.chunks(workbookPart))).match(/(?<=sheetId=["'])\d+/g) ?? [];
      const sheetId = Math.max(0, ...sheetIds.map(Number)) + 1;
      await this.#append(
        workbookPart,
        'sheets',
        `<sheet xmlns:r="${RELATIONS_NAMESPACE}"${attribute('name', name)} sheetId="${sheetId}" r:id="${id}"/>`,
      );
    }

    const { part } = sheets[index];
    if (templatePart === part) return;
    this.parts.delete(relationsPartOf(part));
    if (templatePart) await this.#copy(templatePart, part);
    else this.parts.set(part, textPart(EMPTY_SHEET));
  }

  /** Sets an attribute in the workbook part. `index` counts among the elements with the name `element`. */
  setAttribute(element: string, index: number, name: string, value: string | number): Promise<void> {
    let seen = 0;
    return this.edit(this.contents.workbookPart, (xml) =>
      xml.replace(elements(element), (each) => (seen++ === index ? withAttribute(each, name, value) : each)),
    );
  }

  /** Adds a copy of the style `base` with another number format, and returns its index. */
  style(base: number, format: string): number {
    const childrenOf = (parent: string, child: string): string[] =>
      this.styles.match(elements(parent))?.[0].match(elements(child)) ?? [];
    const formats = childrenOf('numFmts', 'numFmt');
    const styles = childrenOf('cellXfs', 'xf');
    if (!styles.length)
      throw new Error('The workbook has no cell styles to add to. Save it again with Excel or LibreOffice.');

    const idOf = (element: string): number => Number(attributeOf(element, 'numFmtId'));
    const known = formats.find((each) => attributeOf(each, 'formatCode') === escapeAttribute(format));
    // Conditional formats define number formats too, outside the list.
    const allFormats = this.styles.match(elements('numFmt')) ?? [];
    const formatId = known ? idOf(known) : Math.max(FIRST_CUSTOM_FORMAT, ...allFormats.map((each) => idOf(each) + 1));
    if (!known) formats.push(`<numFmt numFmtId="${formatId}"${attribute('formatCode', format)}/>`);

    const style = withAttribute(withAttribute(styles[base], 'numFmtId', formatId), 'applyNumberFormat', 1);
    if (!styles.includes(style)) styles.push(style);

    this.styles = this.styles
      .replace(elements('numFmts'), '')
      .replace(/<styleSheet[^>]*>/, (startTag) => startTag + countedList('numFmts', formats))
      .replace(elements('cellXfs'), () => countedList('cellXfs', styles));
    return styles.indexOf(style);
  }

  async save(file: Sink): Promise<void> {
    const { workbookPart, stylesPart } = this.contents;
    if (stylesPart) this.parts.set(stylesPart, textPart(this.styles));

    // The cells that formulas use may have changed, so the saved results and the order of calculation are out of date.
    await this.setAttribute('calcPr', 0, 'fullCalcOnLoad', 1);
    this.parts.delete(posix.join(posix.dirname(workbookPart), 'calcChain.xml'));
    for (const part of [CONTENT_TYPES_PART, relationsPartOf(workbookPart)])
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
    this.parts.set(to, this.parts.get(from) ?? textPart(''));
    const relationsPart = this.parts.get(relationsPartOf(from));
    if (relationsPart) this.parts.set(relationsPartOf(to), relationsPart);

    for (const { id, type, part } of await relationsOf(this.parts, from)) {
      if (/^(table|pivotTable)$/.test(type)) throw new UnsupportedError('Copying a template sheet that holds a table');
      if (type === 'image' || !this.parts.has(part)) continue;
      const copy = this.#freeName(part);
      await this.#copy(part, copy);
      await this.edit(CONTENT_TYPES_PART, (xml) =>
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

  /** Makes an unused name for a part by changing the number in a similar name. */
  #freeName(similar: string): string {
    for (let number = 1; ; number++) {
      const name = similar.replace(/\d*(\.\w+)$/, (_, extension: string) => number + extension);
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
