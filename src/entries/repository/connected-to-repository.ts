import { ConditionNotMet, defineEntry, expanded, flag, onlyIf, required } from '../../sdk/index.js';

export default defineEntry({
  type: 'CONNECTED_TO_REPOSITORY',
  name: 'Check if connected to repository',
  role: 'condition',
  summary: 'Succeeds if the job runs with a repository.',
  settings: {
    name: onlyIf(
      flag('isspecificrep', { label: 'Specify repository' }),
      required(expanded('repname', { label: 'Repository name', about: 'This is its name in repositories.xml.' })),
    ),
    user: onlyIf(
      flag('isspecificuser', { label: 'Specify user' }),
      required(
        expanded('username', {
          label: 'Username',
          about: 'Any name is accepted, since a file repository has no users.',
        }),
      ),
    ),
  },
  run({ settings: { name, user }, job }) {
    const { repository } = job.workspace;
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
