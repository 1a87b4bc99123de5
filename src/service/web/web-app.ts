import { createRequire } from 'node:module';
import path from 'node:path';
import { serveStatic } from '@hono/node-server/serve-static';
import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';

/** Where the pages of web/ are built to. */
const folder = path.join(path.dirname(createRequire(import.meta.url).resolve('#package')), 'dist/web');

const own = ["'self'"];
const none = ["'none'"];

/** Lets a page load nothing from another host, run no script but ours, and be shown in no frame. */
export const pageHeaders = secureHeaders({
  referrerPolicy: 'same-origin',
  strictTransportSecurity: false,
  contentSecurityPolicy: {
    defaultSrc: own,
    styleSrc: [...own, "'unsafe-inline'"],
    baseUri: none,
    formAction: own,
    frameAncestors: none,
  },
});

/** Serves the scripts and styles under /assets. Their names hold a hash of their content. */
export const assets = serveStatic({
  root: folder,
  onFound: (_, context) => context.header('cache-control', 'private, max-age=31536000, immutable'),
});

export const page = (name: 'operations' | 'editor'): MiddlewareHandler =>
  serveStatic({ path: path.join(folder, name, 'index.html') });
