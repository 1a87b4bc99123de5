// Makes the files that both engines run, or finds why that cannot be done safely.
import path from 'node:path';
import { setTextAt } from '../../document/xml-edit.js';
import { saveDocument } from '../../document/xml-save.js';
import { findAll, textAt } from '../../document/xml.js';
import { javaEncodings } from '../../io/text/xml-file.js';
import type { RunStart } from '../../planner/variables.js';
import type { Definition } from '../../project/workspace.js';
import { FileError } from '../../values/errors.js';
import { Connections } from './connections.js';
import { hazardsOf } from './hazards.js';
import type { Mirror } from './mirror.js';
import { rewritePaths, strayWrites, writtenPlaces } from './paths.js';
import { survey, type Call, type Part } from './survey.js';
import type { TestDatabaseChoice } from './test-databases.js';

export interface Rewritten {
  /** The rewritten files, by their paths in the mirror. */
  files: Map<string, Buffer>;
  /** The one to run. */
  main: string;
  connections: Connections;
  /** The places to which entries write their logs. */
  logs: string[];
}

/** Lists all that keeps a trial from starting. */
class Refusal extends Error {
  constructor(causes: readonly FileError[]) {
    const lines = new Set(causes.map(({ message }) => `  ${message}`));
    super(['Nothing was run, because the run could reach a real target:', ...lines].join('\n'));
  }
}

/** Saves a call's file. A file that is called in ways that need different paths is saved once for each. */
function save({ definition }: Call, mirror: Mirror, files: Rewritten['files']): string {
  const bytes = Buffer.from(saveDocument(definition.xml, javaEncodings));
  const { dir, name, ext } = path.parse(mirror.pathOf(definition.file));
  let file = path.join(dir, name + ext);
  for (let n = 2; files.get(file)?.equals(bytes) === false; n++) file = path.join(dir, `${name}.call-${n}${ext}`);
  files.set(file, bytes);
  return file;
}

function pointAt(file: string, part: Part): void {
  for (const { setting, holder } of part.read().used)
    if (setting.kind === 'reference')
      setting.write?.(holder, { [setting.tag]: file, specification_method: 'filename' });
}

const infoPath = ({ kind }: Definition): string => (kind === 'job' ? '' : 'info/');

/** Parameters may be secret, so they go into the file as its defaults, and not on a command line. */
function setDefaults(definition: Definition, parameters: Record<string, string>): void {
  const declared = findAll(definition.xml, `${infoPath(definition)}parameters/parameter`);
  for (const [name, value] of Object.entries(parameters)) {
    const node = declared.find((each) => textAt(each, 'name') === name);
    if (!node) throw new FileError({ file: definition.file }, `It has no parameter "${name}".`);
    if (value) setTextAt(node, 'default_value', value);
  }
}

/** `sharedObjects` is a file without any. It keeps Kettle from replacing the rewritten connections with shared ones. */
export async function rewrite(
  root: Definition,
  start: RunStart,
  scratch: { mirror: Mirror; sharedObjects: string },
  choices: Record<string, TestDatabaseChoice>,
): Promise<Rewritten> {
  const { mirror, sharedObjects } = scratch;
  const { runtime } = start;
  const { calls, causes } = await survey(root, start);
  const parts = calls.flatMap((call) => call.parts);
  setDefaults(calls[calls.length - 1].definition, start.parameters ?? {});

  const written = parts.flatMap((part) => writtenPlaces(part.read(), runtime.files));
  const logs = parts.flatMap((part) => (part.child ? writtenPlaces(part.read(), runtime.files) : []));
  const folders = calls.map(({ definition }) => path.join(path.dirname(definition.file), path.sep));
  for (const place of [...written, ...folders]) mirror.add(place);
  const connections = new Connections(calls, choices, runtime, mirror);
  await connections.verify();

  // Safety does not rest on the rewriting: each step and entry is read again, and must then write only in the mirror.
  for (const { place, read } of parts) {
    const reading = read();
    const hazards = hazardsOf(reading, runtime.files);
    rewritePaths(reading, runtime.files, mirror);
    for (const cause of [...hazards, ...strayWrites(read(), runtime.files, mirror)])
      causes.push(new FileError(place, cause));
  }
  if (causes.length || connections.causes.length) throw new Refusal([...causes, ...connections.causes]);

  const files: Rewritten['files'] = new Map();
  const saved = new Map<Call, string>();
  for (const call of calls) {
    for (const part of call.parts) if (part.child) pointAt(saved.get(part.child) as string, part);
    connections.rewrite(call);
    setTextAt(call.definition.xml, `${infoPath(call.definition)}shared_objects_file`, sharedObjects);
    saved.set(call, save(call, mirror, files));
  }
  return { files, main: saved.get(calls[calls.length - 1]) as string, connections, logs };
}
