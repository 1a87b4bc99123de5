export default {
  entry: [
    // The entry points of scripts/build.js.
    'src/index.ts',
    'src/cli/{samovar,pan,kitchen}.ts',
    'src/{worker,script-worker}.ts',
    'src/database/odbc/thread/main.ts',
    'src/service/processes/{main,watchdog}.ts',
    'src/service/editor/preview-process.ts',
    'web/*/main.tsx',
    // Node preloads this into the processes that the benchmark times.
    'bench/steps/report-usage.js',
    'bench/mongodb/plain-client.js',
    'bench/files/plain-*.js',
    'bench/editor/time-editor.js',
  ],
  project: ['{src,web,test,bench,scripts}/**/*.{ts,tsx,js}'],
  // A type in an exported signature is exported with it, so that callers and the declaration files can name it.
  ignoreExportsUsedInFile: { interface: true, type: true },
  // Kafka's codecs have no types, so they are loaded with createRequire().
  ignoreDependencies: ['kafkajs-snappy', 'lz4js'],
  ignoreBinaries: ['micromamba', 'openssl'],
  // The "imports" of package.json are resolved with createRequire(), which knip does not follow.
  exclude: ['subpaths'],
};
