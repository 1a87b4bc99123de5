import { existsSync } from 'node:fs';
import path from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll } from 'vitest';
import { installPackages } from './packages.js';

const findChromium = () =>
  process.env.CHROMIUM ??
  process.env.PATH.split(path.delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => path.join(folder, name)))
    .find((file) => existsSync(file));

/** Gives a function that opens a page in a real browser, which starts when first needed and stops after the suite. */
export function useBrowser() {
  let starting;
  afterAll(async () => (await starting)?.close());
  return async (options = {}) => {
    if (!findChromium()) installPackages('chromium');
    starting ??= chromium.launch({ executablePath: findChromium() });
    return (await starting).newPage(options);
  };
}
