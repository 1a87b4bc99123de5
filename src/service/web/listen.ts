import { once } from 'node:events';
import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createAdaptorServer } from '@hono/node-server';
import type { Hono } from 'hono';

/** Starts a server, and gives it with its address. The port 0 stands for any free one. */
export async function listen(app: Pick<Hono, 'fetch'>, host: string, port: number): Promise<[Server, string]> {
  const server = createAdaptorServer({ fetch: app.fetch }) as Server;
  await once(server.listen(port, host), 'listening');
  const address = server.address() as AddressInfo;
  return [server, `http://${host.includes(':') ? `[${host}]` : host}:${address.port}/`];
}
