// Lets `npm start` and `npm test` work on a fresh clone: installs the packages if they are missing or outdated, and builds.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';

const changedAt = (file) => statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const isInstalled = changedAt('node_modules/.package-lock.json') >= changedAt('package-lock.json');

execSync(isInstalled ? 'npm run --silent build' : 'npm ci', { stdio: 'inherit' });
