import { join } from 'node:path';
import { homeOf, type Place, readSettings } from '../adapter.ts';

interface Settings {
  trustedFolders: string[];
  loggedInUsers: unknown[];
  defaultMode: string;
  defaultPermissionMode: string;
  disableAllHooks: boolean;
  permissions: { deny?: string[]; ask?: string[] };
}

export function copilotHome(place: Place): string {
  return place.env.COPILOT_HOME || join(homeOf(place), '.copilot');
}

/** The weakest first. `config.json` holds what the CLI itself remembers. */
export function settingsFiles(place: Place): string[] {
  return [
    ...['config.json', 'settings.json'].map((name) => join(copilotHome(place), name)),
    ...['settings.json', 'settings.local.json'].map((name) => join(place.cwd, '.github/copilot', name)),
  ];
}

export function allSettings(place: Place): Partial<Settings>[] {
  return settingsFiles(place).map((file) => readSettings<Settings>(file));
}
