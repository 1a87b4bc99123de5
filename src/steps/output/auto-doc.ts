import {
  asOutput,
  defineStep,
  expandedField,
  flag,
  labelled,
  fetchReference,
  path,
  readsFile,
  refused,
  text,
  writesFile,
  type SettingsOf,
  type Step,
} from '../../sdk/index.js';
import { findAll, textAt } from '../../document/xml.js';
import { diagram } from '../../formats/diagram.js';
import { MAX_CELL_TEXT } from '../../formats/excel/cells.js';
import { markup, page } from '../../formats/html.js';
import type { Definition } from '../../project/workspace.js';
import { UnsupportedError } from '../../values/errors.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';
import { openEditor } from '../shared/excel/open-editor.js';
import { SheetTable } from '../shared/excel/sheet-output.js';

const settings = {
  fileField: expandedField('filename_field', { label: 'File name field' }),
  kindField: expandedField('file_type_field', {
    label: 'File type field',
    about: 'The field that holds the word Transformation or Job.',
  }),
  target: asOutput(path('target_file', { label: 'Target filename' })),
  format: text('output_type', {
    label: 'Output type',
    default: 'PDF',
    about: 'HTML and XLS are supported.',
    suggestions: ['HTML', 'XLS'],
  }),
  hasName: flag('include_name', { label: 'Include the name' }),
  hasDescription: flag('include_description', { label: 'Include the description' }),
  hasLongDescription: flag('include_extended_description', { label: 'Include the extended description' }),
  hasLogging: flag('include_logging_config', { label: 'Include logging configuration details' }),
  hasCreation: flag('include_creation', { label: 'Include the creation date and user' }),
  hasModification: flag('include_modification', { label: 'Include the modification date and user' }),
  hasDiagram: flag('include_image', { label: 'Include the image' }),
  lastResult: labelled(
    'Include the last execution result',
    refused('include_last_exec_result', 'the result of the last run'),
  ),
};

type Settings = SettingsOf<typeof settings>;

/** The facts about a file that the settings ask for, each with its label. */
function factsOf(definition: Definition, wanted: Settings): string[][] {
  const about = (tag: string): string => textAt(definition.xml, definition.kind === 'job' ? tag : `info/${tag}`);
  const change = (word: string): string => `${about(`${word}_date`) || '-'} by ${about(`${word}_user`) || '-'}`;
  const logTables = definition.logTables.filter(({ table, connection }) => table && connection);
  const facts: [boolean, string, string][] = [
    [wanted.hasName, 'Name', definition.name],
    [wanted.hasDescription, 'Description', about('description')],
    [wanted.hasLongDescription, 'Long description', about('extended_description')],
    [wanted.hasLogging, 'Logging', logTables.map(({ table, connection }) => `${table}@${connection}`).join(', ')],
    [wanted.hasCreation, 'Creation', change('created')],
    [wanted.hasModification, 'Modification', change('modified')],
  ];
  return facts.flatMap(([isWanted, ...fact]) => (isWanted ? [fact] : []));
}

type Documented = [file: string, definition: Definition];

function pageOf(files: Documented[], wanted: Settings): string {
  const sections = files.map(([file, definition]) => {
    const lines = factsOf(definition, wanted).map(
      ([label, value]) => markup`<tr><th>${label}</th><td style="white-space: pre-wrap">${value}</td></tr>\n`,
    );
    return markup`<h2>${file}</h2>\n<table>${lines}</table>\n${wanted.hasDiagram && diagram(definition)}\n`;
  });
  return page('Documentation', sections);
}

async function writeWorkbook(step: Step, target: string, files: Documented[], wanted: Settings): Promise<void> {
  const table = new SheetTable(
    target,
    await openEditor(step.files, false, undefined, { name: 'Documentation' }),
    0,
    0,
    true,
  );
  for (const [file, definition] of files) {
    const hops = wanted.hasDiagram ? findAll(definition.xml, definition.kind === 'job' ? 'hops/hop' : 'order/hop') : [];
    const drawn = hops.map((hop) => ['Hop', textAt(hop, 'from'), textAt(hop, 'to')]);
    for (const cells of [['File', file], ...factsOf(definition, wanted), ...drawn, []])
      table.write(
        cells.map((text) => text.slice(0, MAX_CELL_TEXT)),
        [],
      );
  }
  await table.save(step, { keepsStyles: false }, false);
}

export default defineStep({
  type: 'AutoDoc',
  name: 'Automatic documentation output',
  kind: 'aggregate',
  summary: 'Writes a page or workbook that describes the transformations and jobs that its rows name.',
  differences: [
    "The page is one file with its own layout, and its diagrams have neither Spoon's icons nor notes.",
    'A workbook lists the hops in place of a diagram.',
  ],
  settings,
  flow: () => ({ keeps: [], makes: [{ name: 'filename', from: [] }] }),
  effects: ({ target }) => [readsFile(), writesFile(target)],
  verify({ format, target }) {
    if (format !== 'HTML' && format !== 'XLS')
      throw new UnsupportedError(`Documentation as ${format}`, 'HTML and XLS are.');
    if (!target) throw new Error('No target file is named.');
  },
  layout: () => new Layout([field('filename', 'String')]),
  create({ settings, input, step }) {
    const fileOf = input.find(settings.fileField).readerAs('String');
    const kindOf = input.find(settings.kindField).readerAs('String');
    const files: Documented[] = [];
    return {
      async slowRow(row) {
        const file = fileOf(row);
        const kind = kindOf(row)?.toLowerCase();
        if (!file) throw new Error('The file name is empty.');
        if (kind !== 'transformation' && kind !== 'job')
          throw new Error(`The type of ${file} is "${kindOf(row) ?? ''}", not Transformation or Job.`);
        files.push([file, await fetchReference({ kind, file, name: '', directory: '' }, kind, step.run)]);
        return undefined;
      },
      async end() {
        if (!files.length) return;
        const target = step.files.resolve(settings.target);
        if (settings.format === 'XLS') await writeWorkbook(step, target, files, settings);
        else await step.files.write(target, pageOf(files, settings));
        step.addResultFile(target, `Written by the step ${step.name}`);
        step.put([target]);
      },
    };
  },
});
