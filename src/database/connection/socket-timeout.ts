import type { Duplex } from 'node:stream';

/**
 * JDBC's socketTimeout. It breaks the connection if the server sends nothing for this long, and gives a function that
 * stops watching.
 */
export function watchSocketTimeout(socket: Duplex, millis: number): () => void {
  if (!millis) return () => undefined;
  const timer = setTimeout(() => {
    if (socket.isPaused()) timer.refresh();
    else socket.destroy(new Error(`the server sent nothing for ${millis / 1000} s (socketTimeout)`));
  }, millis);
  const refresh = (): unknown => timer.refresh();
  socket.on('data', refresh).on('resume', refresh);
  return () => {
    clearTimeout(timer);
    socket.off('data', refresh).off('resume', refresh);
  };
}
