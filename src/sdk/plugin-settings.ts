// The library's `settings`. A namespace is built when its module loads, so it has a module that pan does not load.
export * from '../document/settings.js';
