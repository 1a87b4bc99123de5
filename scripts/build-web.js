// Bundles the pages of web/ into dist/web, with all that they load.
import { build } from 'vite';

const pages = ['operations', 'editor'];

await build({
  configFile: false,
  root: 'web',
  mode: 'production',
  logLevel: 'warn',
  build: {
    outDir: '../dist/web',
    emptyOutDir: true,
    license: { fileName: 'licenses.md' },
    reportCompressedSize: false,
    // The pages' security policy allows no data: URLs.
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    rolldownOptions: {
      input: pages.map((page) => `web/${page}/index.html`),
      // React libraries say "use client", which means nothing to a page that no server renders.
      checks: { moduleLevelDirective: false },
    },
  },
});
