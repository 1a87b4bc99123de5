export { warehouse as default } from '../mysql/compatible.js';
