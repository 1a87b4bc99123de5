export * from '../../src/tools/edit/protocol.js';
