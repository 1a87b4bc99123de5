export { compatible as default } from '../mysql/compatible.js';
