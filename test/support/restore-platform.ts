// Test files share a process, so the properties of one file's last run would apply to the file that follows.
import { afterAll } from 'vitest';
import { platform } from '../../src/values/platform.js';

const { settings } = platform;
afterAll(() => platform.configure(settings));
