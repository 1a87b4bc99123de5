import { defineEntry, expanded } from '../../sdk/index.js';

export default defineEntry({
  type: 'MSGBOX_INFO',
  name: 'Display msgbox info',
  role: 'support',
  summary: 'Logs its message at the Detailed level and succeeds. As under kitchen, no message box is shown.',
  settings: {
    title: expanded('titremessage', { label: 'Message Title' }),
    message: expanded('bodymessage', { label: 'Message Body', language: 'text' }),
  },
  keepsErrors: true,
  run({ settings: { title, message }, log }) {
    log.detailed(title ? `${title}: ${message}` : message);
    return true;
  },
});
