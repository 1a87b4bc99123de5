// Times the workload csv-transform from S3 to S3, beside the same on local files and a plain copy of its input.
import { createReadStream, mkdtempSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { fetchPrograms } from '../../test/support/programs.js';
import { S3_LOGIN, startS3 } from '../../test/support/s3-server.js';
import { ensureWorkloadFiles } from '../data/workload-files.js';
import { measureProgram } from '../runner/measure-program.js';
import { workloadsFolder } from '../runner/workload.js';
import { interfaces } from '../steps/measure.js';

const Bucket = 'bench';
const INPUT = 'orders.csv';

/** Amazon's client must find no other settings, and no other server. */
function environmentFor(endpoint: string, home: string): NodeJS.ProcessEnv {
  return {
    HOME: home,
    AWS_ENDPOINT_URL: endpoint,
    AWS_REGION: 'us-east-1',
    AWS_ACCESS_KEY_ID: S3_LOGIN.accessKeyId,
    AWS_SECRET_ACCESS_KEY: S3_LOGIN.secretAccessKey,
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SDK_JS_NODE_VERSION_SUPPORT_WARNING_DISABLED: 'true',
  };
}

export async function timeS3({ scale }: { scale: number }): Promise<void> {
  fetchPrograms(['minio']);
  const data = ensureWorkloadFiles(1, scale);
  const server = await startS3();
  const out = mkdtempSync(path.join(tmpdir(), 'samovar-bench-'));
  const env = environmentFor(server.endpoint, out);
  Object.assign(process.env, env);
  const { S3 } = await import('@aws-sdk/client-s3');
  const client = new S3({ forcePathStyle: true, requestChecksumCalculation: 'WHEN_REQUIRED' });
  const transform = (from: string, to: string): ReturnType<typeof measureProgram> =>
    measureProgram(interfaces.pan(path.join(workloadsFolder, 'csv-transform/main.ktr')), {
      ...env,
      PENTAHO_DI_JAVA_OPTIONS: `-DDATA=${from} -DOUT=${to}`,
    });
  try {
    const input = path.join(data, INPUT);
    await client.createBucket({ Bucket });
    await client.putObject({ Bucket, Key: INPUT, Body: createReadStream(input), ContentLength: statSync(input).size });

    const local = await transform(data, out);
    const copy = await measureProgram(['bench/files/plain-s3-copy.js', Bucket, INPUT, 'copy'], env);
    const remote = await transform(`s3://${Bucket}`, `s3://${Bucket}`);
    const [Key] = readdirSync(out);
    const written = await (await client.getObject({ Bucket, Key })).Body?.transformToByteArray();
    if (!written || !readFileSync(path.join(out, Key)).equals(written)) throw new Error('The outputs differ.');

    console.table({ 'local files': local, 'plain copy': copy, 'S3 to S3': remote });
    const ratio = (unit: 'seconds' | 'cpuSeconds'): string => (remote[unit] / (local[unit] + copy[unit])).toFixed(2);
    console.log(
      `S3 to S3 takes ${ratio('seconds')} times the time of the other two, and ${ratio('cpuSeconds')} times their CPU.`,
    );
  } finally {
    client.destroy();
    rmSync(out, { recursive: true });
    await server.stop();
  }
}
