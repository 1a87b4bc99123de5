import { text } from 'node:stream/consumers';
import { encryptPassword } from '../../project/secrets.js';
import { referencesIn } from '../../project/variables.js';
import { defineCommand } from '../define-command.js';
import { print } from '../print.js';
import { configureProcess } from '../process.js';

export default defineCommand({
  usage: 'encrypt [password]',
  summary: "Obfuscate a password as Kettle's encr.sh does; without one, read it from stdin",
  options: {},
  async run({ password }: { password?: string }) {
    configureProcess();
    const plain = password ?? (await text(process.stdin)).replace(/\r?\n$/, '');
    print(`${referencesIn(plain).length ? plain : encryptPassword(plain)}\n`);
    return 0;
  },
});
