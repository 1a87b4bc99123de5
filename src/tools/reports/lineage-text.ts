import type { Place } from '../check/report.js';
import type { LineageReport } from '../lineage/lineage.js';
import type { ColumnLineage, FileLineage, Related, TableLineage, Used } from '../lineage/questions.js';
import { plural, printable } from './table.js';

const NOUNS: Partial<Record<Used['kind'], string>> = { url: 'URL' };

const nameOf = ({ name, connection }: Used): string => (connection ? `${name} (${connection})` : name);
const placeOf = ({ file, step }: Place): string => (step ? `${file}, "${step}"` : file);
const indented = (lines: readonly string[]): string[] => lines.map((line) => `  ${line}`);
const section = (heading: string, lines: readonly string[]): string[] =>
  lines.length ? [heading, ...indented(lines)] : [];
const textOf = (blocks: readonly string[][]): string =>
  `${blocks
    .filter((lines) => lines.length)
    .map((lines) => lines.map(printable).join('\n'))
    .join('\n\n')}\n`;

function grouped<T>(items: readonly T[], keyOf: (item: T) => string): [string, T[]][] {
  const groups = new Map<string, T[]>();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups];
}

/** What a file calls is shown at its first place only. */
function callTree({ entryPoints, files }: LineageReport): string[] {
  const byPath = new Map(files.map((file) => [file.path, file]));
  const shown = new Set<string>();
  function linesOf(path: string): string[] {
    const { calls, fault } = byPath.get(path) as FileLineage;
    if (fault) return [`${path}: ${fault}`];
    if (shown.has(path) && calls.length) return [`${path} (see above)`];
    shown.add(path);
    return [path, ...indented([...new Set(calls.map(({ file }) => file))].flatMap(linesOf))];
  }
  return entryPoints.flatMap(linesOf);
}

function fileLines({ path, fault, reads, writes, unknown }: FileLineage): string[] {
  const uses = (verb: string, used: Used[]): string[] =>
    grouped(used, ({ kind }) => NOUNS[kind] ?? kind).map(
      ([noun, items]) => `${verb} ${noun}s: ${items.map(nameOf).join(', ')}`,
    );
  const unknowns = unknown.map(({ step, reason }) => `Unknown${step && ` in "${step}"`}: ${reason}`);
  return section(path, [...(fault ? [fault] : []), ...uses('Reads', reads), ...uses('Writes', writes), ...unknowns]);
}

const tableLines = (table: TableLineage): string[] =>
  section(nameOf(table), [
    ...section('Written by', table.writers.map(placeOf)),
    ...section('Read by', table.readers.map(placeOf)),
  ]);

const wayOf = (via: readonly Place[]): string =>
  grouped(via, ({ file }) => file)
    .map(([file, places]) => `${file}: ${places.map(({ step }) => step).join(' → ')}`)
    .join('; ');

function relatedLines(related: readonly Related[], [values, influences, unknowns]: string[]): string[] {
  const of = (wanted: Related['dependence']): Related[] => related.filter(({ dependence }) => dependence === wanted);
  const byDataset = (items: Related[]): string[] =>
    grouped(
      items.filter(({ dataset }) => dataset),
      ({ dataset }) => nameOf(dataset as Used),
    ).map(([dataset, columns]) => `${dataset}: ${[...new Set(columns.map(({ name }) => name))].join(', ')}`);
  const valueLines = of('value').flatMap(({ dataset, name, via }) => [
    dataset ? nameOf({ ...dataset, name: `${dataset.name}.${name}` }) : `${name}, which a step makes`,
    ...indented(via.length ? [`through ${wayOf(via)}`] : []),
  ]);
  const reasons = of('unknown')
    .filter(({ dataset }) => !dataset)
    .map(({ name, via }) => `${placeOf(via[0])}: ${name}`);
  return [
    ...section(values, valueLines),
    ...section(influences, byDataset(of('influence'))),
    ...section(unknowns, [...new Set(reasons), ...byDataset(of('unknown'))]),
  ];
}

function columnLines({ table, column, isNamed, sources, feeds }: ColumnLineage): string[] {
  const lines = [
    ...(isNamed ? [] : ['No file names this column, so the table may not have it.']),
    ...relatedLines(sources, ['Its value comes from', 'It is influenced by', 'It is unknown whether it depends on']),
    ...relatedLines(feeds, ['Its value goes to', 'It influences', 'It is unknown whether it reaches']),
  ];
  return section(
    nameOf({ ...table, name: `${table.name}.${column}` }),
    lines.length ? lines : ['No file is known to write or use it.'],
  );
}

export function lineageText(report: LineageReport): string {
  const { entryPoints, uncalled, files, tables, columns } = report;
  if (tables ?? columns) return textOf([...(tables ?? []).map(tableLines), ...(columns ?? []).map(columnLines)]);
  const unsure = files.filter(({ unknown }) => unknown.length).length;
  return textOf([
    section('Entry points, and what they call', callTree(report)),
    section('Other files that nothing calls', uncalled),
    ...files.map(fileLines),
    [
      `${plural(files.length, 'file')}, ${plural(entryPoints.length, 'entry point')}. Something is unknown in ${plural(unsure, 'file')}.`,
    ],
  ]);
}
