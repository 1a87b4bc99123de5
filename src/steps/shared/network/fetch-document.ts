import { readWhole, wholeBytes } from '../../../io/file-system/input-file.js';
import { describeUrl, resourceAt, type HttpClient } from '../../../io/network/http.js';
import type { Step } from '../../../sdk/index.js';

export const ANSWER_TOO_LARGE = 'The answer is over 512 MB, which is too large to read whole.';

export class HttpStatusError extends Error {
  constructor(
    url: URL,
    readonly status: number,
    reason = '',
  ) {
    super(`${describeUrl(url)} answered with the status ${status}${reason ? `: ${reason}` : '.'}`);
  }
}

/** The bytes at an http or https URL, or of a file. */
export async function fetchDocument(name: string, client: HttpClient, step: Step): Promise<Buffer> {
  if (!/^https?:/i.test(name)) return readWhole(await step.files.find(name));
  const resource = resourceAt(name);
  return client.request({ ...resource, method: 'GET' }, ({ status, body }) => {
    if (status !== 200) throw new HttpStatusError(resource.url, status);
    return wholeBytes(body, ANSWER_TOO_LARGE);
  });
}
