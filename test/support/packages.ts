import { execFileSync } from 'node:child_process';

/** Installs one of Debian's packages that a test needs, and says so. */
export function installPackages(name) {
  console.warn(`The tests need ${name}, which is not installed. Installing Debian's.`);
  const install = `apt-get update -q && DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends ${name}`;
  // Test files run side by side, and apt takes one at a time.
  const [command, ...args] = [
    ...(process.getuid?.() === 0 ? [] : ['sudo', '-n']),
    'flock',
    '/var/lib/apt',
    'sh',
    '-c',
    install,
  ];
  execFileSync(command, args, { stdio: ['ignore', 'ignore', 'inherit'] });
}
