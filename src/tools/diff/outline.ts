import type { ConnectionDefinition } from '../../document/connection.js';
import type { NodeDefinition } from '../../document/definition.js';
import type { EntryNode, JobDefinition } from '../../document/job.js';
import type { LogTable } from '../../document/log-table.js';
import type { StepNode, TransformationDefinition } from '../../document/transformation.js';
import { find, flagAt, textAt, type XmlNode } from '../../document/xml.js';
import { catalogFor, type PlanningContext } from '../../planner/context.js';
import type { Definition } from '../../project/workspace.js';
import { detailOf, detailsOf, detailsOfXml, type Details } from './details.js';

export type PartKind = 'settings' | 'parameter' | 'connection' | 'log table' | 'step' | 'entry' | 'hop';

/** Something in a file that can be added, removed or changed. */
export interface Part {
  kind: PartKind;
  name: string;
  details: Details;
  /** For a step or entry: Spoon's name for its type, and its place on the canvas. */
  type?: string;
  place?: string;
  /** For a hop: the names of its two ends. */
  ends?: [string, string];
}

/** The tags that every step or entry has, which are no settings of its type. */
const COMMON_TAGS = new Set(
  `name type description gui distribute custom_distribution copies partitioning cluster_schema remotesteps attributes
  attributes_kjc parallel draw nr xloc yloc`.split(/\s+/),
);

/** Each row is a label, a text, and the text that means the same as none. */
const labelled = (...rows: [label: string, text: string | boolean, byDefault?: string][]): Details =>
  new Map(
    rows.map(([label, value, byDefault]) => [
      label,
      typeof value === 'string'
        ? detailOf(label, value, label, byDefault)
        : detailOf(label, value ? 'Y' : 'N', '', byDefault ?? 'N'),
    ]),
  );

const childrenAt = (node: XmlNode, ...tags: string[]): XmlNode[] => tags.flatMap((tag) => find(node, tag) ?? []);

export const hopName = ([from, to]: readonly string[]): string => `${from} → ${to}`;

const hopPart = (ends: [string, string], details: Details): Part => ({
  kind: 'hop',
  name: hopName(ends),
  ends,
  details,
});

function connectionPart({
  name,
  type,
  access,
  host,
  port,
  database,
  user,
  password,
  attributes,
}: ConnectionDefinition): Part {
  const details = labelled(
    ['Connection type', type],
    ['Access', access || 'Native', 'Native'],
    ['Host name', host],
    ['Port number', port === '-1' ? '' : port],
    ['Database name', database],
    ['User name', user],
    ['Password', password],
  );
  for (const [code, value] of Object.entries(attributes)) {
    const byDefault = code === 'PRESERVE_RESERVED_WORD_CASE' ? 'Y' : 'N';
    if (code !== 'PORT_NUMBER' && value !== byDefault) details.set(code, detailOf(code, value));
  }
  return { kind: 'connection', name, details };
}

const mentions = ({ text, children }: XmlNode, name: string): boolean =>
  text.includes(name) || children.some((child) => mentions(child, name));

/** Versions of Spoon differ in whether they save the shared connections that a file does not use. */
function usedConnections({ xml, connections }: Definition): ConnectionDefinition[] {
  if (/<connection>[^<]*(\$\{|%%)/.test(xml.source.text)) return connections;
  const others = xml.children.filter(({ name }) => name !== 'connection');
  return connections.filter(({ name }) => others.some((node) => mentions(node, name)));
}

function logTablePart({ kind, connection, schema, table, xml, isOld }: LogTable): Part {
  const details = labelled(['Log connection', connection], ['Log table schema', schema], ['Log table name', table]);
  const others = isOld ? [] : xml.children.filter(({ name }) => !/^(connection|schema|table)$/.test(name));
  return { kind: 'log table', name: kind, details: detailsOfXml(others, '', details) };
}

function stepDetails(step: StepNode, { hops }: TransformationDefinition): Details {
  const { name, copies, distributes, customDistribution, partitioning, errorHandling, drawn } = step;
  const { target = '', ...limits } = errorHandling ?? {};
  const details = labelled(
    ['Number of copies', copies, '1'],
    ['Data movement', customDistribution || (distributes ? 'Round-robin' : 'Copy data to next steps'), 'Round-robin'],
    ['Partitioning', Object.values(partitioning ?? {}).join(', ')],
    ['Error handling: target step', target],
    ...Object.entries<string>(limits).map(([key, text]): [string, string] => [`Error handling: ${key}`, text]),
    // A step on no hop runs only if it is drawn.
    ['Drawn', drawn || hops.some(({ from, to }) => from === name || to === name), 'Y'],
  );
  Object.assign(details.get('Error handling: target step') ?? {}, { role: 'step name' });
  return details;
}

function transformationParts(definition: TransformationDefinition): { own: Details; hops: Part[] } {
  const { xml, rowSetSize, uniqueConnections, hops } = definition;
  const own = labelled(
    ['Nr of rows in rowset', String(rowSetSize)],
    ['Make the transformation database transactional', uniqueConnections],
    ['Transformation engine type', textAt(xml, 'info/trans_type') || 'Normal'],
  );
  const dates = textAt(xml, 'info/maxdate/table') ? ['info/maxdate'] : [];
  detailsOfXml(childrenAt(xml, ...dates, 'info/dependencies', 'info/partitionschemas', 'info/slaveservers'), '', own);
  return { own, hops: hops.map(({ from, to, enabled }) => hopPart([from, to], labelled(['Enabled', enabled, 'Y']))) };
}

function jobParts({ xml, hops }: JobDefinition): { own: Details; hops: Part[] } {
  return {
    own: detailsOfXml(childrenAt(xml, 'slaveservers'), '', labelled(['Pass batch ID', flagAt(xml, 'pass_batchid')])),
    hops: hops.map(({ from, to, enabled, when }) =>
      hopPart([from, to], labelled(['Enabled', enabled, 'Y'], ['Follow', when])),
    ),
  };
}

async function nodePart(node: NodeDefinition, definition: Definition, context: PlanningContext): Promise<Part> {
  const { name, xml, x, y } = node;
  const type = await catalogFor(context, definition)
    .load(node.type)
    .catch(() => undefined);
  const details =
    definition.kind === 'job'
      ? labelled(['Run next entries in parallel', (node as EntryNode).parallel])
      : stepDetails(node as StepNode, definition);
  if (type) detailsOf(type.settings, xml, '', details);
  else
    detailsOfXml(
      xml.children.filter((child) => !COMMON_TAGS.has(child.name)),
      '',
      details,
    );
  const kind = definition.kind === 'job' ? 'entry' : 'step';
  return { kind, name, details, type: type?.name ?? node.type, place: `${x},${y}` };
}

/** All that decides what a file does. Places on the canvas, notes, descriptions and dates of saving do not. */
export async function outlineOf(definition: Definition, context: PlanningContext): Promise<Part[]> {
  const { name, parameters, logTables, sharedObjectsFile } = definition;
  const { own, hops } = definition.kind === 'job' ? jobParts(definition) : transformationParts(definition);
  const parts: Part[] = [
    {
      kind: 'settings',
      name: '',
      details: new Map([...labelled(['Name', name], ['Shared objects file', sharedObjectsFile]), ...own]),
    },
    ...parameters.map(({ name, defaultValue }): Part => {
      const details = new Map([['default_value', detailOf('Default value', defaultValue, name)]]);
      return { kind: 'parameter', name, details };
    }),
    ...usedConnections(definition).map(connectionPart),
    ...logTables.filter(({ table }) => table).map(logTablePart),
  ];
  for (const node of definition.kind === 'job' ? definition.entries : definition.steps)
    parts.push(await nodePart(node, definition, context));
  return [...parts, ...hops];
}
