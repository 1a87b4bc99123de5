// Runs Node's build for Windows, and wine's cmd, on Linux. That build is for x86-64, so wine runs in an emulator.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { afterAll, beforeAll } from 'vitest';
import { fillOnce, installCondaPackages } from './conda-packages.js';
import { unpackX64Packages } from './debian-packages.js';
import { cacheFolder, fetchPrograms, findProgram } from './programs.js';

const wine = path.join(cacheFolder, 'programs/wine');
const node = path.join(cacheFolder, 'programs/windows-node');
const programs = path.join(wine, 'usr/lib/wine');

function link(target, name) {
  rmSync(name, { force: true });
  mkdirSync(path.dirname(name), { recursive: true });
  symlinkSync(target, name);
}

function install() {
  fetchPrograms(['emulator']);
  installCondaPackages(node, ['--no-deps', 'nodejs=20.20.0'], 'win-64');
  fillOnce(wine, (draft) => {
    const libraries = ['libc6', 'libgcc-s1', 'liblzma5', 'libunwind8', 'libz-mingw-w64'];
    unpackX64Packages(draft, ['wine64', 'libwine', ...libraries]);
    link('../lib/x86_64-linux-gnu/ld-linux-x86-64.so.2', path.join(draft, 'lib64/ld-linux-x86-64.so.2'));
  });
  // Wine starts each of its processes through one of these two, so they can put the emulator before it.
  const libraries = `${wine}/lib/x86_64-linux-gnu:${wine}/usr/lib/x86_64-linux-gnu`;
  const emulate = `#!/bin/sh\nexec "${findProgram('emulator').file}" -L "${wine}" -E "LD_LIBRARY_PATH=${libraries}"`;
  writeFileSync(path.join(programs, 'wine64-preloader'), `${emulate} "$@"\n`, { mode: 0o755 });
  writeFileSync(path.join(programs, 'wineserver'), `${emulate} "${programs}/wineserver64" "$@"\n`);
}

/** Starts a Windows of its own, where the checkout is `S:\`. */
export function useWine() {
  let prefix;
  async function run([program, ...args], cwd = prefix, more = {}) {
    const env = {
      PATH: process.env.PATH,
      LANG: 'en_US.UTF-8',
      LOCPATH: path.join(prefix, 'locales'),
      WINEPREFIX: prefix,
      WINESERVER: path.join(programs, 'wineserver'),
      WINEDLLOVERRIDES: 'mscoree,mshtml,winemenubuilder.exe=',
      WINEPATH: 'N:\\;S:\\bin',
      ...more,
    };
    const [code] = await once(spawn(path.join(programs, program), args, { cwd, env, stdio: 'ignore' }), 'exit');
    return code;
  }
  const loader = ['wine64-preloader', path.join(programs, 'wine64')];

  beforeAll(async () => {
    install();
    prefix = mkdtempSync(path.join(tmpdir(), 'samovar-wine-'));
    const zlib = path.join(wine, 'usr/x86_64-w64-mingw32/lib/zlib1.dll');
    cpSync(zlib, path.join(prefix, 'drive_c/windows/system32/zlib1.dll'));
    link('../drive_c', path.join(prefix, 'dosdevices/c:'));
    link(node, path.join(prefix, 'dosdevices/n:'));
    link(path.dirname(cacheFolder), path.join(prefix, 'dosdevices/s:'));
    // Wine needs only the name of a locale, but the C library must find one under that name.
    for (const name of ['en_US', 'zh_CN']) link('/usr/lib/locale/C.utf8', path.join(prefix, `locales/${name}.UTF-8`));
    await run(['wineserver', '--persistent=60']);
    await run([...loader, 'winecfg', '-v', 'win10']);
  }, 600_000);
  afterAll(async () => {
    await run(['wineserver', '--kill']);
    await run(['wineserver', '--wait']);
    rmSync(prefix, { recursive: true, force: true });
  });

  /** Runs the lines of a batch file in a folder, which is both `D:\` and `\\server\share`. */
  return async (folder, lines, env = {}) => {
    for (const name of ['d:', 'unc/server/share']) link(folder, path.join(prefix, 'dosdevices', name));
    writeFileSync(path.join(folder, 'typed.bat'), ['@echo off', ...[lines].flat(), ''].join('\r\n'));
    const code = await run([...loader, 'cmd', '/c', 'D:\\typed.bat <nul >D:\\typed.log 2>&1'], folder, env);
    return { code, log: readFileSync(path.join(folder, 'typed.log'), 'utf8') };
  };
}
