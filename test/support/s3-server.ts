// A throwaway MinIO, which speaks S3, on loopback.
import { createServerHome } from './server-process.js';

export const S3_LOGIN = { accessKeyId: 'tester', secretAccessKey: 'open-sesame-s3' };

export async function startS3() {
  const home = await createServerHome('minio', {
    MINIO_ROOT_USER: S3_LOGIN.accessKeyId,
    MINIO_ROOT_PASSWORD: S3_LOGIN.secretAccessKey,
    MINIO_UPDATE: 'off',
    MINIO_CALLHOME_ENABLE: 'off',
    MINIO_BROWSER: 'off',
    // Otherwise it refuses a folder on the system's own disk.
    MINIO_CI_CD: 'on',
  });
  const address = `127.0.0.1:${home.port}`;
  const command = ['minio', 'server', '--address', address, '--certs-dir', 'certs', '--config-dir', 'config', 'data'];
  const kill = await home.launch({ command, ready: 'API: http' });
  return {
    port: home.port,
    endpoint: `http://${address}`,
    async stop() {
      await kill();
      home.remove();
    },
  };
}
