/** Without a Pentaho Server, a session variable is an ordinary one of this name. */
export const sessionVariable = (name: string): string => `_FAKE_SESSION_${name}`;

export const sessionDifference =
  "No Pentaho Server's session is reached. The session variable NAME is the variable `_FAKE_SESSION_NAME`, which lasts for the whole run and can be given with `--var`.";
