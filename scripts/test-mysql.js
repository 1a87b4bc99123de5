// Runs the tests that use a 'mysql' server on MySQL itself, where `npm test` gives them MariaDB.
// Usage: npm run test:mysql [-- 5.7|8.4] [vitest's options and file names]
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';

const RELEASES = ['5.7', '8.4'];
const given = process.argv.slice(2);
const asked = given.filter((word) => /^[\d.]+$/.test(word));
const rest = given.filter((word) => !asked.includes(word));

const usesServer = (file) => /support\/(databases|database-servers)\.js/.test(readFileSync(file, 'utf8'));
const allFiles = readdirSync('test')
  .filter((name) => name.endsWith('.test.ts'))
  .map((name) => `test/${name}`)
  .filter(usesServer);
const files = rest.some((word) => word.startsWith('test/')) ? [] : [...allFiles, 'test/cases/mysql.test.ts'];

for (const release of asked.length ? asked : RELEASES) {
  console.log(`MySQL ${release}`);
  // A suite that uses the server has "mysql" in its name.
  const { status } = spawnSync('npx', ['vitest', 'run', '--testNamePattern=\\bmysql\\b', ...files, ...rest], {
    stdio: 'inherit',
    env: { ...process.env, SAMOVAR_TEST_MYSQL: release },
  });
  if (status !== 0) process.exitCode = 1;
}
