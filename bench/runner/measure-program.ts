import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';

/** Runs a Node program to its end. The CPU time and the peak memory are its own, without any server's. */
export async function measureProgram(
  args: string[],
  env = process.env,
): Promise<{ seconds: number; cpuSeconds: number; megabytes: number }> {
  const started = performance.now();
  const child = spawn(process.execPath, ['--import', './bench/steps/report-usage.js', ...args], {
    env,
    stdio: ['ignore', 'inherit', 'inherit', 'pipe'],
  });
  const [report, [status]] = await Promise.all([text(child.stdio[3]), once(child, 'close')]);
  if (status !== 0) throw new Error(`${args[0]} exited with ${status}.`);
  const { userCPUTime, systemCPUTime, maxRSS } = JSON.parse(report);
  const seconds = Math.round(performance.now() - started) / 1000;
  return { seconds, cpuSeconds: Math.round((userCPUTime + systemCPUTime) / 1000) / 1000, megabytes: maxRSS >> 10 };
}
