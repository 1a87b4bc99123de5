import os from 'node:os';
import { readLocalFile } from '../../../io/local-files.js';
import { platform } from '../../../values/platform.js';

const heap = (): Record<'heap_size_limit' | 'total_heap_size' | 'used_heap_size', number> =>
  process.getBuiltinModule('node:v8').getHeapStatistics();

/** A size that only Linux reports. On other systems it is 0. */
function linuxSize(file: string, label: string): number {
  if (process.platform !== 'linux') return 0;
  const kilobytes = new RegExp(`^${label}:\\s*(\\d+)`, 'm').exec(readLocalFile(file).toString('latin1'))?.[1];
  return 1024 * Number(kilobytes ?? 0);
}

/** By Kettle's codes. The codes about the JVM's memory describe the JavaScript heap. */
export const machineSizes: Record<string, () => number> = {
  'Current PID': () => process.pid,
  'jvm max memory': () => heap().heap_size_limit,
  'jvm total memory': () => heap().total_heap_size,
  'jvm free memory': () => heap().total_heap_size - heap().used_heap_size,
  'jvm available memory': () => heap().heap_size_limit - heap().used_heap_size,
  'available processors': os.availableParallelism,
  'jvm cpu time': () => Math.round((process.cpuUsage().user + process.cpuUsage().system) / 1000),
  'total physical memory size': os.totalmem,
  'free physical memory size': os.freemem,
  'total swap space size': () => linuxSize('/proc/meminfo', 'SwapTotal'),
  'free swap space size': () => linuxSize('/proc/meminfo', 'SwapFree'),
  'committed virtual memory size': () => linuxSize('/proc/self/status', 'VmSize'),
};

export const hostName = (): string => platform.property('KETTLE_SYSTEM_HOSTNAME') || os.hostname();

export const ipAddress = (): string =>
  Object.values(os.networkInterfaces())
    .flat()
    .find((each) => each?.family === 'IPv4' && !each.internal)?.address ?? '127.0.0.1';
