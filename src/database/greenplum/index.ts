export { fork as default } from '../postgresql/fork.js';
