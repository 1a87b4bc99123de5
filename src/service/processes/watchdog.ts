// A thread that tells the main one when its beats have stopped. Only the inspector can interrupt it to say so.
import { Session } from 'node:inspector';
import { workerData } from 'node:worker_threads';

const CHECK_MILLIS = 500;
const CHECKS_PER_STALL = 4;

const beats = workerData as Int32Array;
let [seen, missed] = [0, 0];
setInterval(() => {
  const count = Atomics.load(beats, 0);
  [seen, missed] = [count, count === seen ? missed + 1 : 0];
  if (missed !== CHECKS_PER_STALL) return;
  const session = new Session();
  session.connectToMainThread();
  session.post('Runtime.evaluate', { expression: 'process.emit("samovar:stall")' }, () => session.disconnect());
}, CHECK_MILLIS);
