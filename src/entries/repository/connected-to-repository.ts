import { ConditionNotMet, defineEntry, expanded, flag, onlyIf, required } from '../../sdk/index.js';

export default defineEntry({
  type: 'CONNECTED_TO_REPOSITORY',
  role: 'condition',
  summary: 'Succeeds if the job runs with a repository.',
  settings: {
    name: onlyIf(flag('isspecificrep'), required(expanded('repname', { about: 'Its name in repositories.xml.' }))),
    user: onlyIf(
      flag('isspecificuser'),
      required(expanded('username', { about: 'Any will do: a file repository has no users.' })),
    ),
  },
  run({ settings: { name, user }, job }) {
    const { repository } = job.runtime.workspace;
    if (!repository) throw new ConditionNotMet('The job does not run with a repository.');
    if (name === '') throw new Error('No repository is named.');
    if (name !== undefined && name !== repository.name)
      throw new ConditionNotMet(
        `The job runs with the repository "${repository.name ?? repository.root}", not "${name}".`,
      );
    if (user === '') throw new Error('No user is named.');
    return true;
  },
});
