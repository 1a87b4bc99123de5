import { defineEntry, flag, fetchReference, reference, runsFile, type Run } from '../../sdk/index.js';
import { childCall, childSettings, refuseRemote, runChildren } from '../shared/control/child-entry.js';
import { logFileEffects } from '../shared/control/launching.js';
import { textOfField } from '../shared/result-row.js';

export default defineEntry({
  type: 'JOB',
  name: 'Job',
  role: 'job',
  summary: 'Runs another job, once or for each result row.',
  settings: {
    job: reference('job', { name: 'jobname', directory: 'directory' }, { label: 'Job' }),
    copiesParameters: flag('params_from_previous', {
      label: 'Copy results to parameters',
      about: 'Passes on the parameter values that this job was given.',
    }),
    ...childSettings,
  },
  effects: (settings) => [
    runsFile(settings.job, { ...childCall(settings), sharesVariables: true }),
    ...logFileEffects(settings),
  ],
  verify: (settings) => refuseRemote(settings),
  async run(context) {
    const { settings, job } = context;
    const definition = await fetchReference(settings.job, 'job', job);
    for (let run: Run | undefined = job; run?.kind === 'job'; run = run.parent) {
      if (run.definition.file === definition.file) throw new Error(`The job ${definition.file} would run itself.`);
    }
    const own = job.definition.parameters;
    // As in Kettle, the run for a row starts with the variables that the run for the row before has left.
    return runChildren(context, definition, (row, variables = context.variables) => {
      const parameters: Record<string, string> = {};
      if (settings.copiesParameters) for (const { name } of own) parameters[name] = job.parameters[name] ?? '';
      for (const { name, field, value } of settings.parameters) {
        if (name) parameters[name] = field.trim() ? (row ? textOfField(row, field) : '') : variables.expand(value);
      }
      if (settings.passesAll)
        for (const { name, defaultValue } of own) parameters[name] ||= job.parameters[name] || defaultValue;
      return { variables, parameters };
    });
  },
});
