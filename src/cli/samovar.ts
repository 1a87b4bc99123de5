#!/usr/bin/env node
import { createRequire } from 'node:module';
import yargs from 'yargs';
import { maskSecrets, shownValue } from '../project/secrets.js';
import { guardSecrets } from '../service/processes/guard-secrets.js';
import { tuneNode } from '../service/processes/tune-node.js';
import { messageOf } from '../values/errors.js';
import backfill from './commands/backfill.js';
import check from './commands/check.js';
import compare from './commands/compare.js';
import ddl from './commands/ddl.js';
import diff from './commands/diff.js';
import edit from './commands/edit.js';
import encrypt from './commands/encrypt.js';
import graph from './commands/graph.js';
import history from './commands/history.js';
import lineage from './commands/lineage.js';
import notify from './commands/notify.js';
import preview from './commands/preview.js';
import run from './commands/run.js';
import serve from './commands/serve.js';
import test from './commands/test.js';
import unpack from './commands/unpack.js';
import worker from './commands/worker.js';
import { print } from './print.js';
import { exitAfter } from './process.js';

/** The exit code of a command that could not do its work at all. A failed run or check has another. */
const CANNOT_RUN = 2;

guardSecrets();
tuneNode();
async function runCommand(): Promise<number> {
  await yargs(process.argv.slice(2))
    .scriptName('samovar')
    .command([
      run,
      backfill,
      history,
      serve,
      worker,
      notify,
      edit,
      check,
      ddl,
      test,
      preview,
      compare,
      diff,
      lineage,
      graph,
      encrypt,
      unpack,
    ])
    .demandCommand(1, 'Name a command.')
    .parserConfiguration({
      'parse-numbers': false,
      'parse-positional-numbers': false,
      'camel-case-expansion': false,
      'dot-notation': false,
    })
    .strict()
    .version((createRequire(import.meta.url)('#package') as { version: string }).version)
    .fail((message: string, error: Error | undefined) => {
      if (error) throw error;
      const shown = message.replace(
        /(\S+?)=(.*)/,
        (_, name: string, rest: string) => `${name}=${shownValue(name, rest)}`,
      );
      throw new Error(`${shown}\nSee samovar --help.`);
    })
    .parseAsync();
  return Number(process.exitCode ?? 0);
}

exitAfter(
  runCommand().catch((error: unknown) => {
    print(`${maskSecrets(messageOf(error))}\n`, process.stderr);
    return CANNOT_RUN;
  }),
);
