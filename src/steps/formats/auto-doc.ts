import { defineStep } from '../../engine/define-step.js';
import { loadReference } from '../../engine/references.js';
import { expanded, flag, path, refused, text, type SettingsOf } from '../../engine/settings.js';
import { diagram } from '../../files/diagram.js';
import { markup, page, type Html } from '../../files/html.js';
import { writeWhole } from '../../files/output-file.js';
import { resolvePath } from '../../files/paths.js';
import { UnsupportedError } from '../../model/errors.js';
import type { Definition } from '../../model/workspace.js';
import { textAt } from '../../model/xml.js';
import { field } from '../../values/field.js';
import { Layout } from '../../values/layout.js';

const settings = {
  fileField: expanded('filename_field'),
  kindField: expanded('file_type_field', { about: 'The field that says Transformation or Job.' }),
  target: path('target_file'),
  format: text('output_type', { default: 'PDF', about: 'Only HTML is supported.' }),
  hasName: flag('include_name'),
  hasDescription: flag('include_description'),
  hasLongDescription: flag('include_extended_description'),
  hasLogging: flag('include_logging_config'),
  hasCreation: flag('include_creation'),
  hasModification: flag('include_modification'),
  hasDiagram: flag('include_image'),
  lastResult: refused('include_last_exec_result', 'the result of the last run'),
};

function section(file: string, definition: Definition, wanted: SettingsOf<typeof settings>): Html {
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
  const lines = facts.map(
    ([isWanted, label, value]) =>
      isWanted && markup`<tr><th>${label}</th><td style="white-space: pre-wrap">${value}</td></tr>\n`,
  );
  return markup`<h2>${file}</h2>\n<table>${lines}</table>\n${wanted.hasDiagram && diagram(definition)}\n`;
}

export default defineStep({
  type: 'AutoDoc',
  writes: () => true,
  summary: 'Writes a page that describes the transformations and jobs that its rows name.',
  differences: ["The page is one file with its own layout, and its diagrams have neither Spoon's icons nor notes."],
  settings,
  verify({ format, target }) {
    if (format !== 'HTML') throw new UnsupportedError(`Documentation as ${format}`, 'HTML is.');
    if (!target) throw new Error('No target file is named.');
  },
  layout: () => new Layout([field('filename', 'String')]),
  create({ settings, input, step }) {
    const [fileOf, kindOf] = [settings.fileField, settings.kindField].map((name) =>
      input.find(name).readerAs('String'),
    );
    const sections: Html[] = [];
    return {
      row(row) {
        const [file, kind] = [fileOf(row), kindOf(row)?.toLowerCase()];
        if (!file) throw new Error('The file name is empty.');
        if (kind !== 'transformation' && kind !== 'job')
          throw new Error(`The type of ${file} is "${kindOf(row) ?? ''}", not Transformation or Job.`);
        sections.push(section(file, loadReference({ kind, file, name: '', directory: '' }, kind, step.run), settings));
        return undefined;
      },
      end() {
        if (!sections.length) return;
        const target = resolvePath(settings.target);
        writeWhole(target, Buffer.from(page('Documentation', sections)));
        step.addResultFile(target, `Written by the step ${step.name}`);
        step.put([target]);
      },
    };
  },
});
