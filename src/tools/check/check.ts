import path from 'node:path';
import { findLocalFiles } from '../../io/local-files.js';
import { statusOf, type Finding } from '../../planner/findings/finding.js';
import type { RunStart } from '../../planner/variables.js';
import { hasName } from '../../project/connection-names.js';
import type { Runtime } from '../../runtime/runtime.js';
import type { LogSink } from '../../sdk/log.js';
import { UnsupportedError } from '../../values/errors.js';
import { rootVariables } from '../run/launch.js';
import { platformSettings, projectRuntime, requireKnownOptions, type ProjectOptions } from '../run/project.js';
import { byProject, withProjectFiles } from '../run/repointing/project-files.js';
import { unmatchedNames, verifyUrl } from '../run/repointing/verify.js';
import { withPlatform } from '../run/run-platform.js';
import { examine, type ExaminedFile } from './examine.js';
import { weighRelatedFiles } from './related-files.js';
import { shortPath, type CheckReport } from './report.js';

export interface CheckOptions extends ProjectOptions {
  /** Told which samovar.yaml applies. */
  onLog?: LogSink;
}

/** Finds what it would take to run the Kettle files at some paths, and those they run. It runs and connects to nothing. */
export async function check(paths: string | readonly string[], options: CheckOptions = {}): Promise<CheckReport> {
  requireKnownOptions(options, ['onLog']);
  const projects = byProject(findLocalFiles([paths].flat(), /\.(ktr|kjb)$/i), options.root);
  const files = new Map<string, ExaminedFile>();
  let left = projects.length;
  for (const members of projects) {
    const project = await withProjectFiles([...members][0], options, options);
    await withPlatform(platformSettings(project), async () => {
      const start = { runtime: await projectRuntime(project), variables: rootVariables() };
      const examined = await examineAll(members, start);
      for (const [file, each] of examined) if (members.has(file) || !files.has(file)) files.set(file, each);
      // A name on the command line need only match in one of the projects, so it is verified with the last.
      const isVerified = (name: string): boolean => left === 1 || hasName(project.scope?.connections ?? [], name);
      const connections = Object.entries(project.connections ?? {}).filter(([name]) => isVerified(name));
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

async function examineAll(roots: Set<string>, start: RunStart<Runtime>): Promise<Map<string, ExaminedFile>> {
  const due = new Set(roots);
  const files = new Map<string, ExaminedFile>();
  for (const file of due) {
    const examined = await examine(file, start);
    files.set(file, examined);
    for (const call of examined.calls) due.add(call.file);
  }
  weighRelatedFiles(files);
  return files;
}

/** Refuses the names and URLs that a run would. A missing variable or an unsupported database is a finding of the steps that use it. */
function checkRepointing(files: Map<string, ExaminedFile>, project: ProjectOptions, start: RunStart<Runtime>): void {
  for (const [name, url] of Object.entries(project.connections ?? {})) {
    try {
      verifyUrl(name, url, start.variables, () => true);
    } catch (error) {
      if (!((error as Error).cause instanceof UnsupportedError)) throw error;
    }
  }
  const all = [...files.values()];
  const hidesConnections = ({ code }: Finding): boolean => code === 'missing-child' || code === 'invalid-file';
  const incomplete = all.find(({ findings }) => findings.some(hidesConnections));
  const survey = { known: new Set(all.flatMap(({ connections }) => connections)), isComplete: !incomplete };
  const folders = [...new Set([...files.keys()].map((file) => path.dirname(file)))];
  for (const name of unmatchedNames(project, survey, folders, start)) {
    const message = `No file that could be read has the connection "${name}". Until one has, a run opens only the connections that are repointed.`;
    incomplete?.findings.push({ code: 'known-only-at-run-time', line: 1, step: null, message, subject: name });
  }
}
