/** The server did not answer at all. */
export class UnreachableError extends Error {
  constructor() {
    super('The server does not answer.');
  }
}

/** The server has refused a request, and the message says why. */
export class RefusedError extends Error {
  constructor(
    message: string,
    readonly status: number,
  ) {
    super(message);
  }
}

/** Sent with every request. */
export const commonHeaders: Record<string, string> = {};

async function request<Reply>(path: string, options: RequestInit): Promise<Reply> {
  // A page that was opened with a login in its URL may not fetch a relative one.
  const response = await fetch(location.origin + path, options).catch((error: unknown) => {
    throw options.signal?.aborted ? error : new UnreachableError();
  });
  if (!response.ok) throw new RefusedError(await response.text(), response.status);
  return (await response.json()) as Reply;
}

export function get<Reply>(path: string, query: Record<string, string> = {}, signal?: AbortSignal): Promise<Reply> {
  return request(`${path}?${new URLSearchParams(query)}`, { headers: commonHeaders, signal });
}

export function post<Reply>(path: string, body: object = {}, signal?: AbortSignal): Promise<Reply> {
  const headers = { ...commonHeaders, 'content-type': 'application/json' };
  return request(path, { method: 'POST', headers, body: JSON.stringify(body), signal });
}
