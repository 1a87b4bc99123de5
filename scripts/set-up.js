// Lets `npm start` and `npm test` work on a fresh clone: installs the packages if they are missing or outdated, and builds.
import { hasPackages, installPackages } from './packages.js';

if (hasPackages()) await import('./build.js');
else installPackages();
