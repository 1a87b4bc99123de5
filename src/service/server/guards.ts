import type { MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';

/**
 * A browser sends the stored password with whatever request a page makes, so only this server's own pages may ask.
 * Over plain HTTP a browser may name no source at all; then it may look, but not use Carte, which acts on a GET.
 */
export const ownPagesOnly: MiddlewareHandler = async ({ req }, next) => {
  const site = req.header('sec-fetch-site');
  const source = req.header('origin') ?? req.header('referer');
  const isBrowser = /Gecko|Trident|Presto/.test(req.header('user-agent') ?? '');
  const onlyLooks = req.method === 'GET' && !/^\/kettle\/(?!status|\w+Status)/.test(req.path);
  const isOwn = site
    ? site === 'same-origin' || site === 'none'
    : source
      ? URL.parse(source)?.host === req.header('host')
      : !isBrowser || onlyLooks;
  if (!isOwn) throw new HTTPException(403, { message: "Requests from other sites' pages are refused." });
  await next();
};
