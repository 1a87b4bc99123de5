import type { Context, HonoRequest, MiddlewareHandler } from 'hono';
import { HTTPException } from 'hono/http-exception';
import { auth } from 'hono/utils/basic-auth';
import { timingSafeEqual } from 'hono/utils/buffer';
import type { Login } from '../processes/logins.js';

/** Carte's actions take effect on a GET too, and its questions may come as a POST. */
function changesSomething({ method, path }: HonoRequest): boolean {
  if (path.startsWith('/kettle/')) return !/^\/kettle\/(status|\w+Status)\/?$/.test(path);
  return method !== 'GET' && method !== 'HEAD';
}

/**
 * Guards against cross-site request forgery. A browser sends the stored password with the requests of any page, so
 * another site may only link to ours. Over plain HTTP a browser may send no origin at all, and may then only read.
 */
export const ownPagesOnly: MiddlewareHandler = async ({ req }, next) => {
  const isLink = !changesSomething(req) && !/^\/(api|kettle|metrics)\b/.test(req.path);
  if (!isLink && !isFromOwnPage(req))
    throw new HTTPException(403, { message: "Requests from other sites' pages are refused." });
  await next();
};

function isFromOwnPage(request: HonoRequest): boolean {
  const site = request.header('sec-fetch-site');
  if (site) return site === 'same-origin' || site === 'none';

  const source = request.header('origin') ?? request.header('referer');
  if (source) return URL.parse(source)?.host === request.header('host');

  const isBrowser = /Gecko|Trident|Presto/.test(request.header('user-agent') ?? '');
  return !isBrowser || !changesSomething(request);
}

/** Asks for one of the logins, and lets a viewer change nothing. */
export const loggedIn =
  (logins: readonly Login[]): MiddlewareHandler =>
  async (context, next) => {
    const given = auth(context.req.raw);
    const login = logins.find(({ username }) => username === given?.username);
    const isRight = await timingSafeEqual(login?.password ?? '', given?.password ?? '');
    if (!login || !isRight) {
      context.header('www-authenticate', 'Basic realm="samovar", charset="UTF-8"');
      throw new HTTPException(401, { message: 'The user or password is wrong.' });
    }
    if (login.isViewer && changesSomething(context.req))
      throw new HTTPException(403, { message: 'This login may only look.' });
    context.set('login', login);
    await next();
  };

export const loginOf = (context: Context): Login => context.get('login') as Login;
