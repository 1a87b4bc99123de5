import { choice, defineEntry, flag, list, path, readsFile, setVariable, text } from '../../sdk/index.js';
import type { FileSystem } from '../../io/file-system/file-system.js';
import { readWhole } from '../../io/file-system/input-file.js';
import { localStats } from '../../io/local-files.js';
import { readProperties } from '../../project/environment.js';
import { keepSecretsIn } from '../../project/secrets.js';
import { attempt } from '../../values/errors.js';

const scopeByName = { JVM: 'system', CURRENT_JOB: 1, PARENT_JOB: 2, ROOT_JOB: 'root' } as const;
const scopes = Object.keys(scopeByName) as (keyof typeof scopeByName)[];
const scopeLabels = { JVM: 'Whole process', CURRENT_JOB: 'This job', PARENT_JOB: 'Parent job', ROOT_JOB: 'Root job' };

async function propertiesIn(files: FileSystem, name: string): Promise<Record<string, string>> {
  const file = await files.find(name);
  return readProperties(file.path, 'UTF-8', await readWhole(file));
}

export default defineEntry({
  type: 'SET_VARIABLES',
  name: 'Set variables',
  role: 'support',
  summary: 'Sets variables, from a list or a properties file.',
  differences: ['Bytes of the file that are not valid UTF-8 fail the entry, unless they are in a comment.'],
  settings: {
    expands: flag('replacevars', {
      label: 'Variable substitution',
      about: 'Replaces variables in the names and values now. When off, they are stored as they are written.',
    }),
    file: path('filename', { label: 'Name of properties file', about: 'The file is read as UTF-8.' }),
    fileScope: choice('file_variable_type', scopes, {
      label: 'Variable scope',
      otherwise: 'JVM',
      choiceLabels: scopeLabels,
    }),
    listed: list(
      'fields/field',
      {
        name: text('variable_name', { label: 'Variable name' }),
        value: text('variable_value', { label: 'Value' }),
        scope: choice('variable_type', scopes, {
          label: 'Variable scope type',
          otherwise: 'JVM',
          choiceLabels: scopeLabels,
        }),
      },
      { label: 'Variables' },
    ),
  },
  effects: ({ file }) => (file ? [readsFile(file)] : []),
  sets: ({ listed }) => listed,
  setsFrom: ({ file }) => file,
  check({ settings, files, variables, loadsVariables }) {
    // A file that is missing now may be made by the job. The variables that it would set are reported where they are used.
    const file = attempt(() => files.localPath(settings.file));
    if (!settings.file || !file || !localStats(file)?.isFile) return;
    const stored = Object.entries(readProperties(file, 'UTF-8'));
    keepSecretsIn(stored);
    for (const [name, value] of stored) variables.set(name, settings.expands ? variables.expand(value) : value);
    loadsVariables(stored.map(([name]) => [name, variables.get(name) ?? '']));
  },
  async run({ name: entry, settings, files, variables, job }) {
    const stored = settings.file ? await propertiesIn(files, settings.file) : {};
    const assignments = [
      ...Object.entries(stored).map(([name, value]) => ({ name, value, scope: settings.fileScope })),
      ...settings.listed.map((each) => ({ ...each, value: each.value || undefined })),
    ];
    // As in Kettle, when a loop comes back to the entry, it does not see the variables that it set in this job before.
    const setBefore = job.shared(`variables set by ${entry}`, () => new Set<string>());
    for (const name of setBefore) variables.set(name, job.parameters[name] ?? '');

    const expand = (written: string): string => (settings.expands ? variables.expand(written) : written);
    for (const assignment of assignments) {
      const name = expand(assignment.name);
      const value = assignment.value && expand(assignment.value);
      variables.set(name, value);
      setVariable(job, scopeByName[assignment.scope], name, value);
      if (assignment.scope === 'CURRENT_JOB') setBefore.add(name);
    }
    return true;
  },
});
