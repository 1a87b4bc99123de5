const BYTES_OF_A_LARGE_SORT = 100 << 20;

/**
 * Rows that wait for a database survive young-generation collections, and by default the heap would grow to four times the
 * memory in use. But V8 counts the buffers of a sort against the heap's growth too, and would then collect all the time.
 */
function heapGrowth(): string {
  const bufferBytes = process.getBuiltinModule('v8').getHeapStatistics().external_memory;
  // A lookup's cache reserves a large buffer too, but may use little of it.
  const isSorting = bufferBytes > BYTES_OF_A_LARGE_SORT && process.memoryUsage.rss() > 2 * BYTES_OF_A_LARGE_SORT;
  return `--heap-growing-percent=${isSorting ? 400 : 200}`;
}

/** Sets V8's flags. It is called only in samovar's own processes, and never in a library user's. */
export function tuneNode(): void {
  const flags = [
    // Rows are short-lived. If a batch happens to be alive during a garbage collection, V8 concludes that they are not,
    // and runs a third slower.
    '--no-allocation-site-pretenuring',
    // Code that runs once a batch is not worth optimising. Later versions of V8 lack this flag.
    ...(process.versions.node.startsWith('20.') ? ['--interrupt-budget=500000'] : []),
  ];
  // Changing a flag invalidates Node's code cache, so the flags are set after start-up.
  const setFlags = (): void => process.getBuiltinModule('v8').setFlagsFromString([...flags, heapGrowth()].join(' '));
  setInterval(setFlags, 200).unref();
  // Node has this from version 21. Without it, pg spends 20 ms loading `fetch` to detect its environment.
  (globalThis as { navigator?: object }).navigator ??= { userAgent: `Node.js/${process.versions.node}` };
}
