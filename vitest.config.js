import { defineConfig } from 'vitest/config';

// MySQL itself may have to be installed first, and runs in an emulator on any processor but x86-64.
const patience = process.env.SAMOVAR_TEST_MYSQL ? 4 : 1;

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    testTimeout: 60_000 * patience,
    hookTimeout: 120_000 * patience,
    expect: { poll: { timeout: 20_000 } },
    isolate: false,
    setupFiles: ['test/support/forget-secrets.ts', 'test/support/restore-platform.ts'],
    maxWorkers: '100%',
    // Without credentials, Amazon's client would ask the metadata service of EC2.
    env: { TZ: 'UTC', AWS_EC2_METADATA_DISABLED: 'true' },
  },
});
