export interface Login {
  username: string;
  password: string;
  /** A viewer can start, stop and change nothing. */
  isViewer: boolean;
}

const LOGIN_VARIABLE = /^(SAMOVAR_(?:VIEWER_)?)(?:USER|PASSWORD)(_\w+)?$/i;

/** The server's logins. Each is a pair of variables, such as SAMOVAR_USER_ANN and SAMOVAR_PASSWORD_ANN. */
export function loginsIn(environment: NodeJS.ProcessEnv): Login[] {
  const logins = new Map<string, Login>();
  for (const [name, value] of Object.entries(environment)) {
    const [, prefix, suffix = ''] = LOGIN_VARIABLE.exec(name) ?? [];
    if (!prefix || !value) continue;
    const userVariable = `${prefix}USER${suffix}`;
    const passwordVariable = `${prefix}PASSWORD${suffix}`;
    const { [userVariable]: username, [passwordVariable]: password } = environment;
    if (!username || !password) throw new Error(`Set both ${userVariable} and ${passwordVariable}.`);
    if (username.includes(':')) throw new Error(`The name in ${userVariable} may not hold a colon.`);
    logins.set(userVariable, { username, password, isViewer: /VIEWER/i.test(prefix) });
  }
  const names = [...logins.values()].map(({ username }) => username);
  if (!names.length) throw new Error('Set SAMOVAR_USER and SAMOVAR_PASSWORD: the server needs a login.');
  const twice = names.find((name, i) => names.indexOf(name) < i);
  if (twice) throw new Error(`Two logins have the name "${twice}".`);
  return [...logins.values()];
}

/** The environment of a run, which must not see the logins. */
export const withoutLogins = (environment: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(environment).filter(([name]) => !LOGIN_VARIABLE.test(name)));
