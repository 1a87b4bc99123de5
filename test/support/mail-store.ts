// A throwaway Dovecot on loopback, which serves IMAP and POP3. Any user can log in with PASSWORD, and has an empty inbox.
import { readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { userInfo } from 'node:os';
import path from 'node:path';
import { HOST, PASSWORD } from './network-servers.js';
import { environmentUnder } from './programs.js';
import { createServerHome, freePort } from './server-process.js';

const MODULES = '/usr/lib/dovecot/modules\0';

/** Dovecot's library has the place of its modules built in. This makes a copy in `folder` that looks for them there. */
function relocateModules(programs: string, folder: string) {
  const library = readFileSync(path.join(programs, 'libdovecot.so.0'));
  // The processes that load them work in the folder run.
  library.write('../modules'.padEnd(MODULES.length, '\0'), library.indexOf(MODULES));
  writeFileSync(path.join(folder, 'libdovecot.so.0'), library);
  symlinkSync(path.join(programs, 'modules'), path.join(folder, 'modules'));
}

export async function startMailStore() {
  const home = await createServerHome('dovecot');
  const { folder, root } = home;
  const ports = { imap: home.port, pop3: await freePort() };
  const user = process.getuid() === 0 ? 'nobody' : userInfo().username;
  const group = (await home.run('id', ['-gn'])).stdout.trim();
  const listener = (name) => `inet_listener ${name} {\n port = ${ports[name]}\n }`;
  const programs = path.join(root, 'usr/lib/dovecot');
  relocateModules(programs, folder);
  writeFileSync(
    path.join(folder, 'dovecot.conf'),
    `protocols = imap pop3
    listen = ${HOST}
    base_dir = ${folder}/run
    state_dir = ${folder}/state
    libexec_dir = ${programs}
    import_environment = LD_LIBRARY_PATH TZ
    log_path = /dev/stderr
    default_internal_user = ${user}
    default_internal_group = ${group}
    default_login_user = ${user}
    default_vsz_limit = 0
    mail_location = maildir:${folder}/mail/%u
    mail_fsync = never
    auth_failure_delay = 0
    ssl = no
    mail_plugin_dir = ${programs}/modules
    passdb {\n driver = static\n args = password=${PASSWORD}\n }
    userdb {\n driver = static\n args = home=${folder}/home/%u\n }
    service anvil {\n chroot =\n unix_listener anvil-auth-penalty {\n mode = 0\n }\n }
    service imap-login {\n chroot =\n ${listener('imap')}\n }
    service pop3-login {\n chroot =\n ${listener('pop3')}\n }\n`,
  );
  // Dovecot would look for doveconf in /usr/bin, so doveconf is made to start it.
  const config = ['-c', path.join(folder, 'dovecot.conf')];
  const libraries = `LD_LIBRARY_PATH=${folder}:${programs}:${programs}/modules/old-stats:${environmentUnder(root).LD_LIBRARY_PATH ?? ''}`;
  const doveconf = [path.join(root, 'usr/bin/doveconf'), '-f', 'service=master', ...config, '-m', 'master', '-p', '-e'];
  const command = ['env', libraries, ...doveconf, path.join(root, 'usr/sbin/dovecot'), '-F', ...config];
  const kill = await home.launch({ command, ready: 'starting up', stopSignal: 'SIGTERM' });
  return {
    ports,
    /** Puts mails into the inbox of a user who has logged in before. It is quicker than IMAP. */
    deliver(name, sources) {
      for (const [index, source] of sources.entries())
        writeFileSync(path.join(folder, 'mail', name, 'new', `${index}.test`), source);
    },
    async stop() {
      await kill();
      home.remove();
    },
  };
}
