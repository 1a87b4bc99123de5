import type { FileReference } from '../../document/settings.js';
import { localStats, readLocalFile } from '../../io/local-files.js';
import { isRemote } from '../../io/file-system/remote-names.js';
import type { Finding, ProvisionalFinding } from '../../planner/findings/finding.js';
import { inspectFile } from '../../planner/findings/inspect-file.js';
import { usedValues, type InspectedNode } from '../../planner/findings/inspected-node.js';
import { activeNodes } from '../../planner/graph.js';
import { variablesOf, type RunStart } from '../../planner/variables.js';
import { namesIn, notePublicNames } from '../../project/public-names.js';
import { locate } from '../../project/references.js';
import { maskSecrets } from '../../project/secrets.js';
import { referencesIn } from '../../project/variables.js';
import { definitionOf, type Definition, type Workspace } from '../../project/workspace.js';
import type { Runtime } from '../../runtime/runtime.js';
import type { Effect } from '../../sdk/effects.js';
import { attempt, FileError, messageOf, UnsupportedError } from '../../values/errors.js';
import { adviceFor } from './advice.js';
import { findSetUpFailures } from './set-up-findings.js';

/** A step or entry that runs another file. */
export interface Call {
  file: string;
  line: number;
  step: string;
  /** The steps of that file whose settings it fills in. */
  filledIn: string[];
}

/** What one file shows on its own, with what is needed to weigh that against the files around it. */
export interface ExaminedFile {
  file: string;
  /** The variables from properties files that it was examined with. */
  supplied: Record<string, string>;
  findings: ProvisionalFinding[];
  parameters: string[];
  defaults: [name: string, value: string][];
  /** The variables that it reads from properties files. */
  stored: [name: string, value: string][];
  /** The SQL with which it changes databases. */
  scripts: string[];
  /** The variables that it sets, or passes to the files that it runs. */
  sets: Set<string>;
  /** The variables whose values decide whether a step can run. */
  deciding: { name: string; line: number; step: string }[];
  calls: Call[];
  /** The connections that it has or uses, those of its shared.xml too. */
  connections: string[];
}

export async function examine(
  file: string,
  given: RunStart<Runtime>,
  supplied: Record<string, string>,
): Promise<ExaminedFile> {
  const start = { ...given, variables: given.variables.copy().setAll(supplied) };
  let written: Definition;
  try {
    // Loading it would keep every file in memory.
    written = definitionOf(start.runtime.workspace.read(file), file);
  } catch (error) {
    const findings = [withSecretsMasked(invalidFile(error))];
    const nothing = { parameters: [], defaults: [], stored: [], scripts: [], deciding: [], calls: [], connections: [] };
    return { file, supplied, findings, sets: new Set(), ...nothing };
  }
  notePublicNames('checked file', () => [file, ...namesIn(written.xml)]);

  const definition = drawnIfIdle(written);
  const inspected = await inspectFile(definition, start);
  const { nodes, findings, sets } = inspected;
  if (definition.kind === 'transformation') findings.push(...(await findSetUpFailures(definition, inspected, start)));
  if (definition !== written) {
    const message =
      'No step runs, since none is drawn or on an enabled hop. Those on no hop are checked as if they were drawn.';
    findings.push({ code: 'runs-nothing', line: 1, step: null, message });
  }

  const { workspace } = start.runtime;
  const calls = nodes.flatMap((node) => callsOf(node, written, workspace, findings));
  return {
    file,
    supplied,
    findings: findings.map(withAdvice).map(withSecretsMasked),
    parameters: written.parameters.map(({ name }) => name),
    defaults: written.parameters
      .filter(({ defaultValue }) => defaultValue)
      .map(({ name, defaultValue }) => [name, defaultValue]),
    stored: nodes.flatMap(({ stored }) => stored),
    scripts: nodes.flatMap(({ effects }) => scriptsOf(effects, start.runtime)),
    sets,
    deciding: nodes.flatMap(({ node, deciding }) =>
      [...deciding].map((name) => ({ name, line: node.xml.line, step: node.name })),
    ),
    calls,
    connections: attempt(() => workspace.connectionNames(written, variablesOf(written, start))) ?? [],
  };
}

/** Where a step or entry runs SQL that its settings do not hold, that is taken to be in the files that it reads. */
function scriptsOf(effects: readonly Effect[], { files }: Runtime): string[] {
  const texts = effects.flatMap((effect) => (effect.kind === 'sql' && effect.action === 'write' ? [effect.sql] : []));
  const names = effects.flatMap((effect) => (effect.kind === 'file' && effect.action === 'read' && effect.name) || []);
  const read = (name: string): string => attempt(() => readLocalFile(files.localPath(name)).toString()) ?? '';
  return texts.flatMap((sql) => sql ?? names.map(read));
}

function invalidFile(error: unknown): Finding {
  if (error instanceof FileError)
    return { code: 'invalid-file', line: error.place.line ?? 1, step: null, message: error.reason };
  return { code: 'invalid-file', line: 1, step: null, message: messageOf(error) };
}

function withAdvice(finding: ProvisionalFinding): ProvisionalFinding {
  const advice = finding.code.startsWith('unsupported') && adviceFor(finding.subject ?? '');
  return advice ? { ...finding, message: `${finding.message} ${advice}` } : finding;
}

export const withSecretsMasked = ({ message, subject, ...finding }: ProvisionalFinding): ProvisionalFinding => ({
  ...finding,
  message: maskSecrets(message),
  // The name of a variable or connection is what the reader must supply, and is not made from any value.
  subject: subject && (/^missing-(variable|connection)$/.test(finding.code) ? subject : maskSecrets(subject)),
});

/** If no step of a transformation would run, this draws them all. A file that Spoon has not saved may lack that tag. */
function drawnIfIdle(definition: Definition): Definition {
  if (definition.kind === 'job' || !definition.steps.length) return definition;
  if (attempt(() => activeNodes(definition).length) !== 0) return definition;
  return { ...definition, steps: definition.steps.map((step) => ({ ...step, drawn: true })) };
}

/** The files that a step or entry runs. Each one that cannot be found is added to `findings`. */
function callsOf(inspected: InspectedNode, owner: Definition, workspace: Workspace, findings: Finding[]): Call[] {
  const at = { line: inspected.node.xml.line, step: inspected.node.name };
  const calls: Call[] = [];
  for (const reference of usedValues<FileReference>(inspected, 'reference')) {
    const written = reference.file || `${reference.directory}/${reference.name}`;
    try {
      calls.push({ file: existingFile(reference, written, owner, workspace), ...at, filledIn: inspected.filledIn });
    } catch (error) {
      if (error instanceof UnsupportedError)
        findings.push({ code: 'unsupported-setting', ...at, message: error.message, subject: error.what });
      else findings.push({ code: 'missing-child', ...at, message: messageOf(error), subject: written });
    }
  }
  return calls;
}

/** A child that cannot be found cannot be checked, so even one that a run would find keeps its parent from being ready. */
function existingFile(reference: FileReference, written: string, owner: Definition, workspace: Workspace): string {
  const child = `The ${reference.kind} "${written}"`;
  if (referencesIn(written).length) throw new Error(`${child} cannot be checked until its variables are supplied.`);
  const file = locate(reference, owner, workspace);
  if (isRemote(file)) throw new Error(`${child} is on a server. To check it, map it to a copy with --map-path.`);
  if (!localStats(file)?.isFile)
    throw new Error(`${child} was not found. Supply it, or use --repository or --map-path.`);
  return file;
}
