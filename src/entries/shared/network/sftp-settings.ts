import { labelled, readsFile, type Effect, type SettingsOf } from '../../../sdk/index.js';
import { sftpSettings } from '../../../steps/shared/network/sftp-settings.js';
import { remoteEffect } from './transfers.js';

/** The settings of the SFTP step, with the labels that the entries' dialogs give them. */
export const sftpServerSettings = {
  ...sftpSettings,
  host: labelled('SFTP server name / IP', sftpSettings.host),
  user: labelled('User name', sftpSettings.user),
};

export function sftpEffects(
  settings: SettingsOf<typeof sftpSettings> & { folder: string },
  changes: boolean,
): Effect[] {
  const remote = remoteEffect('sftp', settings, changes);
  return settings.key ? [readsFile(settings.key.file), remote] : [remote];
}
