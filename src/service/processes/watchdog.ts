// This thread tells the main thread when its heartbeat has stopped. Only the inspector can interrupt a blocked thread.
import { Session } from 'node:inspector';
import { workerData } from 'node:worker_threads';

const CHECK_MILLIS = 500;
const CHECKS_PER_STALL = 4;

const beats = workerData as Int32Array;
let lastCount = 0;
let missed = 0;
setInterval(() => {
  const count = Atomics.load(beats, 0);
  missed = count === lastCount ? missed + 1 : 0;
  lastCount = count;
  if (missed !== CHECKS_PER_STALL) return;
  const session = new Session();
  session.connectToMainThread();
  session.post('Runtime.evaluate', { expression: 'process.emit("samovar:stall")' }, () => session.disconnect());
}, CHECK_MILLIS);
