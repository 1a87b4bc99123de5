import { fileDefinitionOf, type FileDefinition, type NodeDefinition } from './definition.js';
import { FileError } from '../values/errors.js';
import { sameName } from '../values/names.js';
import { findAll, flagAt, textAt, type XmlDocument, type XmlNode } from './xml.js';

export interface EntryNode extends NodeDefinition {
  /** Tells apart the places where one entry is drawn. */
  copy: number;
  /** Starts the entries after it all at once. */
  parallel: boolean;
  isStart: boolean;
}

export interface JobHop {
  from: string;
  fromCopy: number;
  to: string;
  toCopy: number;
  enabled: boolean;
  when: 'always' | 'success' | 'failure';
  line: number;
}

export interface JobDefinition extends FileDefinition {
  kind: 'job';
  entries: EntryNode[];
  hops: JobHop[];
}

const numberAt = (node: XmlNode, tag: string): number => Number(textAt(node, tag)) || 0;

export function jobOf(root: XmlDocument, file: string): JobDefinition {
  const entries = findAll(root, 'entries/entry').map((xml) => ({
    name: textAt(xml, 'name'),
    type: textAt(xml, 'type'),
    x: numberAt(xml, 'xloc'),
    y: numberAt(xml, 'yloc'),
    copy: numberAt(xml, 'nr'),
    parallel: flagAt(xml, 'parallel'),
    isStart: textAt(xml, 'type') === 'SPECIAL' && flagAt(xml, 'start'),
    xml,
  }));
  const hops = findAll(root, 'hops/hop').map((node): JobHop => {
    const outcome = flagAt(node, 'evaluation', true) ? 'success' : 'failure';
    return {
      from: textAt(node, 'from'),
      fromCopy: numberAt(node, 'from_nr'),
      to: textAt(node, 'to'),
      toCopy: numberAt(node, 'to_nr'),
      enabled: flagAt(node, 'enabled', true),
      when: flagAt(node, 'unconditional') ? 'always' : outcome,
      line: node.line,
    };
  });
  return { ...fileDefinitionOf(file, root, root), kind: 'job', entries, hops };
}

export function entryNamed({ entries }: JobDefinition, name: string, copy: number): EntryNode | undefined {
  const copies = entries.filter((entry) => entry.copy === copy);
  return copies.find((entry) => entry.name === name) ?? copies.find((entry) => sameName(entry.name, name));
}

export interface Successor {
  entry: EntryNode;
  when: JobHop['when'];
}

/** Each entry that can be reached, the Start entry first, with the entries after it in the order of their hops. */
export function reachableEntries(job: JobDefinition): Map<EntryNode, Successor[]> {
  const start = job.entries.find((entry) => entry.isStart);
  if (!start) throw new FileError({ file: job.file }, 'The job has no Start entry.');
  const hops = job.hops
    .filter((hop) => hop.enabled)
    .map((hop) => ({ ...hop, source: entryNamed(job, hop.from, hop.fromCopy) }));
  const reached = new Map<EntryNode, Successor[]>([[start, []]]);
  for (const [current, successors] of reached) {
    for (const { to, toCopy, when, line } of hops.filter(({ source }) => source === current)) {
      const entry = entryNamed(job, to, toCopy);
      if (!entry)
        throw new FileError({ file: job.file, line }, `A hop names the entry "${to}", which is not in the file.`);
      successors.push({ entry, when });
      if (!reached.has(entry)) reached.set(entry, []);
    }
  }
  return reached;
}
