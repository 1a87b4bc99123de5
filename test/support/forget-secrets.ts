// Test files share a process, so a password in one of them would be masked in the logs of all that follow.
import { forgetSecrets } from '../../src/project/secrets.js';

forgetSecrets();
