// Stands between a client and a real server on loopback, to break their connection.
import net from 'node:net';
import { pipeline } from 'node:stream';
import tls from 'node:tls';
import { certificate, HOST, listen } from './network-servers.js';

type Verdict = 'cut' | 'hold' | Buffer | undefined | false;

/**
 * `onReply` sees each chunk from the server, with the number of bytes that came before it and all that the client has sent
 * on that connection. It gives `cut` to close the connection there, `hold` to withhold the chunk, or bytes to send in its place.
 */
export function relay(port: number, onReply: (seen: { bytes: number; sent: string; reply: string }) => Verdict) {
  return listen(
    net.createServer({ noDelay: true }, (near) => {
      const far = net.connect({ port, host: HOST, noDelay: true });
      const seen = { bytes: 0, sent: '' };
      near.on('data', (chunk) => (seen.sent += chunk.toString('latin1'))).pipe(far);
      far.on('data', (chunk) => {
        const verdict = onReply({ ...seen, reply: chunk.toString('latin1') });
        seen.bytes += chunk.length;
        if (verdict === 'cut') near.destroy();
        else if (verdict !== 'hold') near.write(verdict || chunk);
      });
      far.on('error', () => near.destroy()).on('end', () => near.end());
      near.on('close', () => far.destroy());
    }),
  );
}

/** A relay that stops the run, and withholds the reply, once the client has sent `request`. */
export async function stallingRelay(port: number, request: string) {
  const stop = new AbortController();
  const stalled = await relay(port, ({ sent }) => {
    if (!sent.includes(request)) return undefined;
    stop.abort();
    return 'hold';
  });
  return { port: stalled.port, signal: stop.signal };
}

/** Puts TLS in front of a server. `trusted` has the properties that make a run trust it. */
export async function tlsRelay(port: number) {
  const { tls: keys, trusted } = certificate();
  const server = tls.createServer(keys, (near) => {
    const far = net.connect(port, HOST);
    pipeline(near, far, near, () => far.destroy());
  });
  return { port: (await listen(server)).port, trusted };
}
