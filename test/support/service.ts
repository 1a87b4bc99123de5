// Starts `samovar serve`, and works it through its API.
import { start } from './run.js';

export const operator = { username: 'ops', password: 'correct horse' };
export const viewer = { username: 'guest', password: 'battery staple' };

export const authorizationOf = ({ username, password }) => `Basic ${btoa(`${username}:${password}`)}`;

const logins = {
  SAMOVAR_USER: operator.username,
  SAMOVAR_PASSWORD: operator.password,
  SAMOVAR_VIEWER_USER: viewer.username,
  SAMOVAR_VIEWER_PASSWORD: viewer.password,
};

/** The caller stops it. */
export async function startService(root, args = [], port = 0) {
  const { child, output, done } = start('samovar', ['serve', '--port', String(port), ...args], {
    cwd: root,
    env: logins,
  });
  const url = await new Promise((resolve, reject) => {
    child.stdout.on('data', () => /http:\/\/127\.0\.0\.1:\d+/.exec(output.stdout)?.forEach(resolve));
    void done.then(({ stderr }) => reject(new Error(stderr)));
  });
  const get = (route, options = {}) =>
    fetch(url + route, { ...options, headers: { authorization: authorizationOf(operator), ...options.headers } });
  /** With a body, it posts. It rejects with the status and the message of a refusal. */
  async function api(route, body = undefined) {
    const response = await get(`/api/${route}`, body && { method: 'POST', body: JSON.stringify(body) });
    if (!response.ok) throw new Error(`${response.status} ${await response.text()}`);
    return response.json();
  }
  async function stop() {
    child.kill();
    await done;
  }
  return { url, output, get, api, stop };
}
