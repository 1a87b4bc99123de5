import path from 'node:path';
import { verifyConnection, verifyReachable } from '../../../database/dialects.js';
import { repointed } from '../../../document/connection.js';
import { realLocalPath } from '../../../io/local-files.js';
import { variablesOf } from '../../../planner/variables.js';
import { hasName } from '../../../project/connection-names.js';
import { isSecretName, sealing } from '../../../project/secrets.js';
import { referencesIn, type Variables } from '../../../project/variables.js';
import type { Definition } from '../../../project/workspace.js';
import { attempt, messageOf } from '../../../values/errors.js';
import type { ProjectOptions, ProjectScope } from '../project.js';
import { connectionsUnder, Survey } from './survey.js';
import type { RunStart } from '../../../planner/variables.js';

/**
 * Makes sure, before any connection is opened, that every option which points a run at another database will take effect.
 * A name may belong to a file that is only found during the run. The workspace then opens no other connection until then.
 * `file` is the original of a definition that was read from a copy.
 */
export async function verifyRepointing(
  definition: Definition,
  start: RunStart,
  options: ProjectOptions,
  file = definition.file,
): Promise<void> {
  const { connections = {}, variables: given = {}, scope } = options;
  const variables = variablesOf(definition, start);
  const shadowed = Object.keys(given).filter(
    (name) =>
      definition.parameters.some((each) => each.name === name) &&
      !start.parameters?.[name] &&
      variables.get(name) !== given[name],
  );
  if (!Object.keys(connections).length && !shadowed.length && !scope?.tasks.length) return;
  const survey = await new Survey().add(definition, start);

  const ignored = shadowed.find((name) => survey.connectionVariables.has(name));
  if (ignored !== undefined) {
    throw new Error(
      `The variable ${ignored} would not reach the connections of ${file}, which declares a parameter of that name. Give it as a parameter.`,
    );
  }
  for (const task of scope?.tasks ?? []) await refuseConflictingTask(task, file, survey, start);
  for (const [name, url] of Object.entries(connections)) {
    // The variables of a connection that the run does not use may be another task's.
    const isUnused = hasName(scope?.connections ?? [], name) && !hasName(survey.used, name);
    verifyUrl(name, url, variables, (variable) => isUnused || survey.setLater.has(variable));
  }
  const unmatched = unmatchedNames(options, survey, [path.dirname(file)], start);
  if (unmatched.length) start.runtime.workspace.hold(unmatched);
}

/** Throws for a URL that could never be opened. `mayBeUnset` says which variables need no value yet. */
export function verifyUrl(
  name: string,
  url: string,
  variables: Variables,
  mayBeUnset: (name: string) => boolean,
): void {
  const refuse = (reason: string, cause?: unknown): never => {
    throw new Error(`The connection "${name}" cannot be pointed at the URL given for it. ${reason}`, { cause });
  };
  const expanded = sealing(() => variables.expand(url)).trim();
  const unset = referencesIn(expanded);
  const empty = referencesIn(url).filter((each) => variables.get(each)?.trim() === '' && !isSecretName(each));
  // Without its host or database, a URL would lead to the default one.
  const missing = [...unset, ...empty].find((each) => !mayBeUnset(each));
  if (missing !== undefined) refuse(`The variable ${missing} is ${unset.includes(missing) ? 'not set' : 'empty'}.`);
  if (unset.length || empty.length) return;
  if (!expanded) refuse('It is empty.');
  if (!/^(jdbc:)?((sqlite|odbc|duckdb):.|oracle:\w+:.|[\w-]+(:\w+)?:\/\/.|postgresql:\w+(\?|$))/i.test(expanded))
    refuse('Write it as postgresql://USER@HOST/DATABASE, mysql://USER@HOST/DATABASE, sqlite:FILE or odbc:SOURCE.');
  try {
    sealing(() => verifyReachable(verifyConnection(repointed(name, expanded))));
  } catch (error) {
    refuse(messageOf(error), error);
  }
}

/**
 * Throws for a name that matches no connection, and returns those that cannot be checked before the run. A name from the top
 * of a samovar.yaml may match in any file of the project, and so may any name while some children are unknown.
 */
export function unmatchedNames(
  { connections = {}, scope }: ProjectOptions,
  survey: Pick<Survey, 'known' | 'isComplete'>,
  folders: readonly string[],
  start: RunStart,
): string[] {
  const missing = Object.keys(connections).filter((name) => !hasName(survey.known, name));
  const sought = missing.filter((name) => !survey.isComplete || hasName(scope?.connections ?? [], name));
  const { repository } = start.runtime.workspace;
  const places = [...folders, ...(scope?.places ?? []), ...(repository ? [repository.root] : [])];
  const elsewhere = sought.length ? connectionsUnder(places, sought, start) : [];
  const unmatched = missing.filter((name) => !(sought.includes(name) && hasName(elsewhere, name)));
  if (!unmatched.length || !survey.isComplete) return unmatched;
  const [name] = unmatched;
  const known = [...new Set([...survey.known, ...(sought.includes(name) ? elsewhere : [])])].sort();
  const source = hasName(scope?.connections ?? [], name)
    ? `, which ${scope?.files.join(' or ') || 'samovar.yaml'} names`
    : '';
  throw new Error(`There is no connection "${name}"${source}. The known ones are: ${known.join(', ') || 'none'}.`);
}

/** A file that is run on its own does not get a task's settings, so it is refused if a task would give it another database. */
async function refuseConflictingTask(
  task: ProjectScope['tasks'][number],
  file: string,
  survey: Survey,
  start: RunStart,
): Promise<void> {
  const isOwnFile = task.file === attempt(() => realLocalPath(file));
  const connection = task.connections.find((name) => isOwnFile || !survey.isComplete || hasName(survey.used, name));
  const variable = task.variables.find((name) => survey.connectionVariables.has(name));
  if (connection === undefined && variable === undefined) return;
  if (!isOwnFile && !(await runsFile(task.file, file, start))) return;
  const what = connection === undefined ? `the variable ${variable}` : `the connection "${connection}"`;
  throw new Error(
    `The task ${task.name} runs ${file} with a value of its own for ${what}, so it is not clear which database is meant. Run the task, or give ${what} on the command line.`,
  );
}

async function runsFile(parent: string, file: string, start: RunStart): Promise<boolean> {
  const definition = attempt(() => start.runtime.workspace.load(parent));
  const files = definition ? (await new Survey().add(definition, { ...start, parameters: {} })).files : [];
  return [...files].some((each) => realLocalPath(each) === attempt(() => realLocalPath(file)));
}
