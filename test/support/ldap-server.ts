// A throwaway OpenLDAP on loopback. It takes STARTTLS, and gives anyone but its manager at most 20 entries.
import { chmodSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { Client } from 'ldapts';
import { vi } from 'vitest';
import { certificate, HOST, PASSWORD } from './network-servers.js';
import { createServerHome } from './server-process.js';

export const SUFFIX = 'dc=example,dc=com';
export const MANAGER = `cn=manager,${SUFFIX}`;

export async function startLdap() {
  const home = await createServerHome('slapd');
  const { folder, root, port } = home;
  const { trusted } = certificate(undefined, folder);
  chmodSync(path.join(folder, 'key.pem'), 0o644);
  const config = [
    ...['core', 'cosine', 'inetorgperson'].map((name) => `include ${path.join(root, 'etc/ldap/schema', name)}.schema`),
    `modulepath ${path.join(root, 'usr/lib/ldap')}`,
    'moduleload back_mdb.so',
    'moduleload sssvlv.so',
    'TLSCertificateFile cert.pem',
    'TLSCertificateKeyFile key.pem',
    'sizelimit 20',
    'database mdb',
    `directory ${folder}`,
    'dbnosync',
    `suffix ${SUFFIX}`,
    `rootdn ${MANAGER}`,
    `rootpw ${PASSWORD}`,
    'overlay sssvlv',
  ];
  writeFileSync(path.join(folder, 'slapd.conf'), config.join('\n'));
  const url = `ldap://${HOST}:${port}`;
  const kill = await home.launch({
    command: ['slapd', '-f', 'slapd.conf', '-h', url, '-d', 'none'],
    ready: 'slapd starting',
  });

  const client = new Client({ url });
  // It says that it starts a moment before it listens.
  await vi.waitFor(() => client.bind(MANAGER, PASSWORD), 30_000);
  await client.add(SUFFIX, { objectClass: ['dcObject', 'organization'], o: 'Example' });
  return {
    port,
    client,
    trusted,
    async stop() {
      await client.unbind();
      await kill();
      home.remove();
    },
  };
}
