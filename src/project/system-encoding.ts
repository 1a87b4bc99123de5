import { attempt } from '../values/errors.js';

/** Java's names for the code pages that are not called `windows-NUMBER`. */
const NAMES: Partial<Record<string, string>> = {
  874: 'MS874',
  932: 'MS932',
  936: 'GBK',
  949: 'MS949',
  950: 'MS950',
  65001: 'UTF-8',
};

let found: string | undefined;

/** Java's default encoding. On Windows that is the ANSI code page, which Node does not tell. */
export const systemEncoding = (): string => (found ??= (process.platform === 'win32' && codePageName()) || 'UTF-8');

function codePageName(): string | undefined {
  const { execFileSync } = process.getBuiltinModule('child_process');
  const program = `${process.env.SystemRoot}\\System32\\reg.exe`;
  const args = ['query', 'HKLM\\SYSTEM\\CurrentControlSet\\Control\\Nls\\CodePage', '/v', 'ACP'];
  const answer = attempt(() => execFileSync(program, args, { encoding: 'latin1', stdio: 'pipe', windowsHide: true }));
  const page = /REG_SZ\s+(\d+)/.exec(answer ?? '')?.[1];
  return page && (NAMES[page] ?? `windows-${page}`);
}
