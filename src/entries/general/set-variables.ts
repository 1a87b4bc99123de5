import { choice, defineEntry, flag, list, path, setVariable, text } from '../../sdk/index.js';
import { resolvePath } from '../../io/paths.js';
import { readProperties } from '../../project/environment.js';

const reaches = { JVM: 'system', CURRENT_JOB: 1, PARENT_JOB: 2, ROOT_JOB: 'root' } as const;
const scopes = Object.keys(reaches) as (keyof typeof reaches)[];

export default defineEntry({
  type: 'SET_VARIABLES',
  role: 'support',
  summary: 'Sets variables, from a list or a properties file.',
  differences: ['Bytes of the file that are not valid UTF-8 fail the entry, unless they are in a comment.'],
  settings: {
    expands: flag('replacevars', { about: 'Replaces variables in the names and values now, and not on use.' }),
    file: path('filename', { about: 'A properties file in UTF-8.' }),
    fileScope: choice('file_variable_type', scopes, { otherwise: 'JVM' }),
    listed: list('fields/field', {
      name: text('variable_name'),
      value: text('variable_value'),
      scope: choice('variable_type', scopes, { otherwise: 'JVM' }),
    }),
  },
  run({ name: entry, settings, variables, job }) {
    const stored = settings.file ? readProperties(resolvePath(settings.file), 'UTF-8') : {};
    const assignments = [
      ...Object.entries(stored).map(([name, value]) => ({ name, value, scope: settings.fileScope })),
      ...settings.listed.map((each) => ({ ...each, value: each.value || undefined })),
    ];
    // As in Kettle, on a later turn of a loop the entry does not see what it set in this job before.
    const setBefore = job.shared(`variables set by ${entry}`, () => new Set<string>());
    for (const name of setBefore) variables.set(name, job.parameters[name] ?? '');

    const expand = (written: string): string => (settings.expands ? variables.expand(written) : written);
    for (const assignment of assignments) {
      const [name, value] = [expand(assignment.name), assignment.value && expand(assignment.value)];
      variables.set(name, value);
      setVariable(job, reaches[assignment.scope], name, value);
      if (assignment.scope === 'CURRENT_JOB') setBefore.add(name);
    }
    return true;
  },
});
