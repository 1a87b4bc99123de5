/** Sets V8's flags. It is called only in samovar's own processes, and never in a library user's. */
export function tuneNode(): void {
  const flags = [
    // Rows are short-lived. If a batch happens to be alive during a garbage collection, V8 concludes that they are not,
    // and runs a third slower.
    '--no-allocation-site-pretenuring',
    // Rows that wait for a database survive young-generation collections. By default, the heap would grow to four times
    // the memory in use.
    '--heap-growing-percent=200',
    // Code that runs once a batch is not worth optimising. Later versions of V8 lack this flag.
    ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=500000'] : []),
  ];
  // Changing a flag invalidates Node's code cache, so the flags are set after start-up.
  setTimeout(() => process.getBuiltinModule('v8').setFlagsFromString(flags.join(' ')), 200).unref();
  // Node has this from version 21. Without it, pg spends 20 ms loading `fetch` to detect its environment.
  (globalThis as { navigator?: object }).navigator ??= { userAgent: `Node.js/${process.versions.node}` };
}
