import { existsSync } from 'node:fs';
import path from 'node:path';
import { variablesOf, type Runtime } from '../../runtime/execution.js';
import type { LogSink } from '../../sdk/log.js';
import { activeNodes } from '../../runtime/preflight.js';
import { locate } from '../../runtime/references.js';
import { findFiles } from '../../io/find-files.js';
import { hasName } from '../../project/connection-names.js';
import { attempt, FileError, messageOf, UnsupportedError } from '../../values/errors.js';
import { namesIn, notePublicNames } from '../../project/public-names.js';
import { maskSecrets } from '../../project/secrets.js';
import { referencesIn, type Variables } from '../../project/variables.js';
import { definitionOf, type Definition } from '../../project/workspace.js';
import { readXml } from '../../io/xml-file.js';
import { rootVariables } from '../run/launch.js';
import { platformSettings, projectRuntime, requireKnownOptions, type ProjectOptions } from '../run/project.js';
import { withPlatform } from '../run/run-platform.js';
import { projectFilesOf, withProjectFiles } from '../run/repointing/project-files.js';
import type { RunStart } from '../run/repointing/survey.js';
import { unmatchedNames, verifyUrl } from '../run/repointing/verify.js';
import { statuses, statusOf, type CheckReport, type Finding, type Status } from './findings.js';
import { inspectFile } from './inspect-file.js';
import { doubtAbout, referencesOf, type InspectedNode } from './inspect-node.js';
import type { ProvisionalFinding } from './judge-settings.js';

export interface CheckOptions extends ProjectOptions {
  /** Told which samovar.yaml applies. */
  onLog?: LogSink;
}

interface Call {
  file: string;
  line: number;
  step: string;
  /** The steps of that file whose settings it fills in. */
  filledIn: string[];
}

interface Examined {
  findings: ProvisionalFinding[];
  parameters: string[];
  sets: Set<string>;
  /** The variables whose values decide whether a step can run. */
  deciding: { name: string; line: number; step: string }[];
  calls: Call[];
  /** The connections that it has or uses, those of its shared.xml too. */
  connections: string[];
}

/** Finds what it would take to run the Kettle files at some paths, and those they run. It runs and connects to nothing. */
export async function check(paths: string | readonly string[], options: CheckOptions = {}): Promise<CheckReport> {
  requireKnownOptions(options, ['onLog']);
  // The files that have the same samovar.yaml around them are checked together.
  const projects = new Map<string, Set<string>>();
  for (const file of findFiles([paths].flat(), /\.(ktr|kjb)$/i)) {
    const key = projectFilesOf(file, options.root).join();
    if (!projects.has(key)) projects.set(key, new Set());
    projects.get(key)?.add(file);
  }
  const files = new Map<string, Examined>();
  let left = projects.size;
  for (const members of projects.values()) {
    const project = await withProjectFiles([...members][0], options, options);
    await withPlatform(platformSettings(project), async () => {
      const start = { runtime: await projectRuntime(project), variables: rootVariables() };
      const examined = await examineAll(members, start);
      for (const [file, each] of examined) if (members.has(file) || !files.has(file)) files.set(file, each);
      // A name on the command line need only match in one of the projects, so it is judged with the last.
      const isJudged = (name: string): boolean => left === 1 || hasName(project.scope?.connections ?? [], name);
      const connections = Object.entries(project.connections ?? {}).filter(([name]) => isJudged(name));
      checkRepointing(files, { ...project, connections: Object.fromEntries(connections) }, start);
    });
    left--;
  }
  return {
    files: [...files].map(([file, { findings }]) => ({
      path: shortPath(file),
      status: statusOf(findings),
      findings: findings.sort((a, b) => a.line - b.line),
    })),
  };
}

async function examineAll(roots: Set<string>, { runtime, variables }: RunStart): Promise<Map<string, Examined>> {
  const due = new Set(roots);
  const files = new Map<string, Examined>();
  for (const file of due) {
    const examined = await examine(file, runtime, variables);
    files.set(file, { ...examined, findings: examined.findings.map(masked) });
    for (const call of examined.calls) due.add(call.file);
  }
  weighProvidedVariables(files);
  excuseTemplates(files);
  inheritStatuses(files);
  return files;
}

/** Refuses the names and URLs that a run would. A missing variable or an unsupported database is a finding of the steps that use it. */
function checkRepointing(files: Map<string, Examined>, project: ProjectOptions, start: RunStart): void {
  for (const [name, url] of Object.entries(project.connections ?? {})) {
    try {
      verifyUrl(name, url, start.variables, () => true);
    } catch (error) {
      if (!((error as Error).cause instanceof UnsupportedError)) throw error;
    }
  }
  const all = [...files.values()];
  const isBlind = ({ code }: Finding): boolean => code === 'missing-child' || code === 'invalid-file';
  const blind = all.find(({ findings }) => findings.some(isBlind));
  const survey = { known: new Set(all.flatMap(({ connections }) => connections)), isComplete: !blind };
  const folders = [...new Set([...files.keys()].map((file) => path.dirname(file)))];
  for (const name of unmatchedNames(project, survey, folders, start)) {
    const message = `No file that could be read has the connection "${name}". Until one has, a run opens only the connections that are repointed.`;
    blind?.findings.push({ code: 'known-only-at-run-time', line: 1, step: null, message, subject: name });
  }
}

const masked = ({ message, subject, ...finding }: ProvisionalFinding): ProvisionalFinding => ({
  ...finding,
  message: maskSecrets(message),
  // The name of a variable or connection is what the reader must supply, and is not made from any value.
  subject: subject && (/^missing-(variable|connection)$/.test(finding.code) ? subject : maskSecrets(subject)),
});

function shortPath(file: string): string {
  const relative = path.relative('', file);
  return relative.startsWith('..') ? file : relative;
}

async function examine(file: string, runtime: Runtime, variables: Variables): Promise<Examined> {
  let definition: Definition;
  try {
    // Not through the workspace, which would keep every file in memory.
    definition = definitionOf(readXml(file), file);
  } catch (error) {
    const [line, message] = error instanceof FileError ? [error.place.line, error.reason] : [1, messageOf(error)];
    return {
      findings: [{ code: 'invalid-file', line: line ?? 1, step: null, message }],
      parameters: [],
      sets: new Set(),
      deciding: [],
      calls: [],
      connections: [],
    };
  }
  notePublicNames('checked file', () => [file, ...namesIn(definition.xml)]);
  const drawn = drawnIfIdle(definition);
  const { nodes, findings, sets } = await inspectFile(drawn ?? definition, runtime, variables);
  if (drawn) {
    const message =
      'No step runs, since none is drawn or on an enabled hop. Those on no hop are checked as if they were drawn.';
    findings.push({ code: 'runs-nothing', line: 1, step: null, message });
  }
  return {
    findings,
    parameters: definition.parameters.map(({ name }) => name),
    sets,
    deciding: nodes.flatMap(({ node, deciding }) =>
      [...deciding].map((name) => ({ name, line: node.xml.line, step: node.name })),
    ),
    calls: nodes.flatMap((node) => callsOf(node, definition, runtime, findings)),
    connections:
      attempt(() => runtime.workspace.connectionNames(definition, variablesOf(definition, { runtime, variables }))) ??
      [],
  };
}

/** A transformation in which no step would run, with its steps drawn. A file that was not saved by Spoon may lack that tag. */
function drawnIfIdle(definition: Definition): Definition | undefined {
  if (definition.kind === 'job' || !definition.steps.length || attempt(() => activeNodes(definition).length) !== 0)
    return undefined;
  return { ...definition, steps: definition.steps.map((step) => ({ ...step, drawn: true })) };
}

function callsOf(inspected: InspectedNode, owner: Definition, runtime: Runtime, findings: Finding[]): Call[] {
  const at = { line: inspected.node.xml.line, step: inspected.node.name };
  return referencesOf(inspected).flatMap((reference) => {
    const written = reference.file || `${reference.directory}/${reference.name}`;
    const missing = (message: string): [] => (
      findings.push({ code: 'missing-child', ...at, message, subject: written }),
      []
    );
    // A child that cannot be found cannot be checked, so even one that a run would find keeps its parent from being ready.
    if (referencesIn(written).length)
      return missing(`The ${reference.kind} "${written}" cannot be checked until its variables are supplied.`);
    try {
      const file = locate(reference, owner, runtime.workspace);
      return existsSync(file)
        ? [{ file, ...at, filledIn: inspected.filledIn }]
        : missing(`The ${reference.kind} "${written}" was not found. Supply it, or use --repository or --map-path.`);
    } catch (error) {
      if (!(error instanceof UnsupportedError)) return missing(messageOf(error));
      findings.push({ code: 'unsupported-setting', ...at, message: error.message, subject: error.what });
      return [];
    }
  });
}

/** A variable is not missing if some file that runs together with this one sets it, but then its value is unknown. */
function weighProvidedVariables(files: Map<string, Examined>): void {
  const families = new Map([...files.keys()].map((file) => [file, new Set([file])]));
  for (const [file, { calls }] of files) {
    for (const call of calls) {
      const [own, other] = [families.get(file), families.get(call.file)] as Set<string>[];
      for (const member of own === other ? [] : other) families.set(member, own.add(member));
    }
  }
  for (const family of new Set(families.values())) {
    const members = [...family].map((file) => files.get(file) as Examined);
    const provided = new Set(members.flatMap(({ parameters, sets }) => [...parameters, ...sets]));
    for (const member of members) {
      const isSetByRun = (name: string): boolean =>
        members.some((each) => each.sets.has(name) || (each !== member && each.parameters.includes(name)));
      member.findings = member.findings.flatMap(({ variables = [], ...finding }) => {
        const isProvided = finding.code === 'missing-variable' && provided.has(finding.subject ?? '');
        return isProvided || variables.some(isSetByRun) ? [] : finding;
      });
      for (const { name, ...at } of member.deciding) {
        if (!isSetByRun(name)) continue;
        const message = doubtAbout(`A setting that the variable ${name} decides`);
        member.findings.push({ code: 'known-only-at-run-time', ...at, message });
      }
    }
  }
}

/** A template lacks what is injected into it, and its steps then make other fields. */
function excuseTemplates(files: Map<string, Examined>): void {
  for (const { file, filledIn } of [...files.values()].flatMap(({ calls }) => calls)) {
    const template = files.get(file) as Examined;
    const isExcused = ({ code, step }: Finding): boolean =>
      code === 'missing-field' || (/^(bad|misread)-setting$/.test(code) && filledIn.includes(step ?? ''));
    if (filledIn.length) template.findings = template.findings.filter((finding) => !isExcused(finding));
  }
}

/** A file is no readier than those it runs. One that runs an invalid file needs a good one supplied. */
function inheritStatuses(files: Map<string, Examined>): void {
  const own = new Map([...files].map(([file, { findings }]) => [file, statusOf(findings)]));
  const worstFrom = (start: string): { file: string; status: Status } => {
    const reached = new Set([start]);
    for (const file of reached) for (const call of files.get(file)?.calls ?? []) reached.add(call.file);
    const rank = ({ status }: { status: Status }): number => (status === 'invalid' ? 1.5 : statuses.indexOf(status));
    return [...reached]
      .map((file) => ({ file, status: own.get(file) as Status }))
      .reduce((worst, each) => (rank(each) > rank(worst) ? each : worst));
  };
  for (const { calls, findings } of files.values()) {
    for (const { file, line, step } of calls) {
      const worst = worstFrom(file);
      if (worst.status === 'ready') continue;
      const code = worst.status === 'unsupported' ? 'unsupported-child' : 'child-needs-setup';
      findings.push({
        code,
        line,
        step,
        message: `It runs ${shortPath(worst.file)}, whose status is ${worst.status}.`,
      });
    }
  }
}
