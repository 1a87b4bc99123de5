import path from 'node:path';
import { KETTLE_FILE } from '../../document/file-names.js';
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
import { examineAll } from './estate.js';
import type { ExaminedFile } from './examine.js';
import { weighRelatedFiles } from './related-files.js';
import { shortPath, type CheckReport } from './report.js';
import { addSchemaFindings } from './schema-findings.js';

export interface CheckOptions extends ProjectOptions {
  /** Told which samovar.yaml applies. */
  onLog?: LogSink;
  /** Also holds the files against the live databases, on connections that cannot write. */
  connect?: boolean;
}

/** Finds what it would take to run the Kettle files at some paths, and those they run. It runs nothing. */
export async function check(paths: string | readonly string[], options: CheckOptions = {}): Promise<CheckReport> {
  requireKnownOptions(options, ['onLog', 'connect']);
  const projects = byProject(findLocalFiles([paths].flat(), KETTLE_FILE), options.root);
  const files = new Map<string, ExaminedFile>();
  // No database is opened until all names are verified, so a misspelt one never leads to the database in the file.
  const endings: (() => Promise<void>)[] = [];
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
      endings.push(async () => {
        if (options.connect) await withPlatform(platformSettings(project), () => addSchemaFindings(examined, start));
        weighRelatedFiles(examined);
      });
    });
    left--;
  }
  for (const end of endings) await end();
  return {
    files: [...files].map(([file, { findings }]) => ({
      path: shortPath(file),
      status: statusOf(findings),
      findings: findings.sort((a, b) => a.line - b.line),
    })),
  };
}

/** Refuses the names and URLs that a run would. A missing variable or an unsupported database is a finding of the steps that use it. */
export function checkRepointing(
  files: Map<string, ExaminedFile>,
  project: CheckOptions,
  start: RunStart<Runtime>,
): void {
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
    if (project.connect)
      throw new Error(`No file that could be read has the connection "${name}", so no database is opened.`);
    const message = `No file that could be read has the connection "${name}". Until one has, a run opens only the connections that are repointed.`;
    incomplete?.findings.push({ code: 'known-only-at-run-time', line: 1, step: null, message, subject: name });
  }
}
