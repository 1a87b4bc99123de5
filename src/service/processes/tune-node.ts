/** For our own processes, and never a library user's. */
export function tuneNode(): void {
  const flags = [
    // Rows die young. If a batch happens to be alive at a collection, V8 concludes otherwise, and runs a third slower.
    '--no-allocation-site-pretenuring',
    // Rows that wait for a database outlive the young collections. By default, the heap would fill to four times its use.
    '--heap-growing-percent=200',
    // Code that runs once a batch is not worth optimising. Later versions of V8 lack this flag.
    ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=500000'] : []),
  ];
  // A changed flag voids Node's own code cache, so they are left until start-up is over.
  setTimeout(() => process.getBuiltinModule('v8').setFlagsFromString(flags.join(' ')), 200).unref();
  // Node has this from 21 on. Without it, pg spends 20 ms loading `fetch` to learn where it runs.
  (globalThis as { navigator?: object }).navigator ??= { userAgent: `Node.js/${process.versions.node}` };
}
