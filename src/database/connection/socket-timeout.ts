import type { Duplex } from 'node:stream';

/** JDBC's socketTimeout: breaks the connection if the server sends nothing for so long. Gives what ends the watch. */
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
