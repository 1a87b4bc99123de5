import { find, flagAt, textAt, type XmlNode } from './xml.js';

/** A Carte server that a file names. Its settings are as written, with their variables. */
export interface SlaveServer {
  name: string;
  host: string;
  port: string;
  application: string;
  user: string;
  password: string;
  proxyHost: string;
  proxyPort: string;
  /** A regular expression for the hosts that are reached without the proxy. */
  directHosts: string;
  isMaster: boolean;
  isSecure: boolean;
}

export const slaveServerOf = (node: XmlNode): SlaveServer => ({
  name: textAt(node, 'name'),
  host: textAt(node, 'hostname'),
  port: textAt(node, 'port'),
  application: textAt(node, 'webAppName'),
  user: textAt(node, 'username'),
  password: textAt(node, 'password'),
  proxyHost: textAt(node, 'proxy_hostname'),
  proxyPort: textAt(node, 'proxy_port'),
  directHosts: textAt(node, 'non_proxy_hosts'),
  isMaster: flagAt(node, 'master'),
  isSecure: flagAt(node, 'sslMode') || find(node, 'sslConfig') !== undefined,
});
