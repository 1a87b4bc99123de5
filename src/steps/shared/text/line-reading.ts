// Turns the settings of Text file input into options for the line formats.
import { delimitedSplitter, type LineSplitter } from '../../../formats/delimited/line-splitter.js';
import { fixedSplitter } from '../../../formats/fixed/line-splitter.js';
import type { LineOptions } from '../../../formats/lines/line-selector.js';
import { joinEnclosedLines, readLines, type Line } from '../../../formats/lines/lines.js';
import { platform } from '../../../values/platform.js';
import type { FileText } from '../file-text.js';
import { filtersOf, type Edition, type InputSettings } from './input-settings.js';

export function lineSplitter(settings: InputSettings, edition: Edition): LineSplitter {
  if (settings.fileType === 'CSV') return delimitedSplitter(settings);
  const countsBytes = settings.unit === 'Bytes' && edition === 'new';
  return fixedSplitter(settings.fields, countsBytes ? settings.encoding : '');
}

export function lineOptions(settings: InputSettings, edition: Edition): LineOptions {
  // The new step skips a line even if the document header has 0 lines.
  const documentHeaderLines = Math.max(settings.documentHeaderLines, edition === 'new' ? 1 : 0);
  return { ...settings, documentHeaderLines, filters: filtersOf(settings) };
}

export const joinsEnclosedLines = ({ fileType }: InputSettings, edition: Edition): boolean =>
  fileType === 'CSV' &&
  edition === 'new' &&
  !platform.isOn('KETTLE_COMPATIBILITY_TEXT_FILE_INPUT_USE_LENIENT_ENCLOSURE_HANDLING');

/** A file's lines. Where a field may span lines, those lines are joined. */
export function textLines(source: FileText, settings: InputSettings, edition: Edition): AsyncGenerator<Line[]> {
  const { enclosure, lineEnd } = settings;
  const batches = readLines(source, edition === 'old' && lineEnd === 'mixed');
  if (!enclosure || !joinsEnclosedLines(settings, edition)) return batches;
  return joinEnclosedLines(batches, source.name, lineSplitter(settings, edition), enclosure);
}
