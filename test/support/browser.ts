import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll } from 'vitest';
import { environmentUnder, findProgram } from './programs.js';

/** The system may have no fonts, so an unpacked browser uses those that came with it. */
function fontSettings(root) {
  if (root === '/') return {};
  const file = path.join(root, 'fonts.conf');
  writeFileSync(
    file,
    `<fontconfig><dir>${root}/usr/share/fonts</dir><cachedir>${root}/font-cache</cachedir></fontconfig>`,
  );
  return { FONTCONFIG_FILE: file };
}

export function launchBrowser() {
  const { root, file } = findProgram('chromium');
  return chromium.launch({
    executablePath: file,
    env: { ...process.env, ...environmentUnder(root), ...fontSettings(root) },
  });
}

/** Gives a function that opens a page in a real browser, which starts when first needed and stops after the suite. */
export function useBrowser() {
  let starting;
  afterAll(async () => (await starting)?.close());
  return async (options = {}) => {
    starting ??= launchBrowser();
    return (await starting).newPage(options);
  };
}
