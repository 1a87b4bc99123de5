import { defineEntry, expanded } from '../../sdk/index.js';

export default defineEntry({
  type: 'MSGBOX_INFO',
  role: 'support',
  summary: 'Succeeds, as it does in kitchen, where there is no screen. The message is logged at the Detailed level.',
  settings: { title: expanded('titremessage'), message: expanded('bodymessage') },
  keepsErrors: true,
  run({ settings: { title, message }, log }) {
    log.detailed(title ? `${title}: ${message}` : message);
    return true;
  },
});
