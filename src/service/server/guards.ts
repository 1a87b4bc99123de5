import type { HonoRequest, MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';

/**
 * Guards against cross-site request forgery. A browser sends the stored password with the requests of any page, so
 * only this server's own pages are allowed. Over plain HTTP a browser may send no origin at all. It may then read
 * pages, but not call Carte's actions, which take effect on a GET.
 */
export const ownPagesOnly: MiddlewareHandler = async ({ req }, next) => {
  if (!isFromOwnPage(req)) throw new HTTPException(403, { message: "Requests from other sites' pages are refused." });
  await next();
};

function isFromOwnPage(request: HonoRequest): boolean {
  const site = request.header('sec-fetch-site');
  if (site) return site === 'same-origin' || site === 'none';

  const source = request.header('origin') ?? request.header('referer');
  if (source) return URL.parse(source)?.host === request.header('host');

  const isBrowser = /Gecko|Trident|Presto/.test(request.header('user-agent') ?? '');
  const isReadOnly = request.method === 'GET' && !/^\/kettle\/(?!status|\w+Status)/.test(request.path);
  return !isBrowser || isReadOnly;
}
