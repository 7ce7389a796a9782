import { lstatSync, mkdirSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { toMerged } from 'es-toolkit';
import { type HookTable, namesIn, readSettings, writeLaunchFile } from '../adapter.ts';
import type { Settings } from './settings.ts';

export const EXTENSION_NAME: string = 'kickmux';

/**
 * Gemini CLI takes a per-launch settings file only if root owns it, and extensions only from its home folder. So each
 * agent gets a home of links to all that is in the user's, with one more extension. Returns its `GEMINI_CLI_HOME`.
 */
export function homeWithHooks(userHome: string, launchDir: string, hooks: HookTable, ignoreFile: string): string {
  const home = join(launchDir, 'gemini-home');
  // Made as Gemini CLI would make it, so that conversations are stored with the user's others.
  mkdirSync(join(userHome, '.gemini/tmp'), { recursive: true });
  linkEntries(userHome, home, '.gemini');
  linkEntries(join(userHome, '.gemini'), join(home, '.gemini'), 'extensions');
  linkEntries(join(userHome, '.gemini/extensions'), join(home, '.gemini/extensions'), EXTENSION_NAME);
  overrideSettings(join(home, '.gemini'), ignoreFile);

  const extension = join(home, '.gemini/extensions', EXTENSION_NAME);
  mkdirSync(join(extension, 'hooks'), { recursive: true });
  writeLaunchFile(extension, 'gemini-extension.json', JSON.stringify({ name: EXTENSION_NAME, version: '1.0.0' }));
  writeLaunchFile(extension, 'hooks/hooks.json', JSON.stringify({ hooks }));
  return home;
}

function overrideSettings(folder: string, ignoreFile: string): void {
  const file = join(folder, 'settings.json');
  const theirs = readSettings<Settings>(file);
  const ignoreFiles = new Set([...(theirs.context?.fileFiltering?.customIgnoreFilePaths ?? []), ignoreFile]);
  const settings = toMerged(theirs, {
    // With errors hidden, as by default, it repeats a refused request without pause and shows no sign of it.
    ui: { errorVerbosity: 'full' },
    context: { fileFiltering: { customIgnoreFilePaths: [...ignoreFiles] } },
  });
  const savedByCli = lstatSync(file, { throwIfNoEntry: false })?.isFile();
  rmSync(file, { force: true });
  writeLaunchFile(folder, 'settings.json', JSON.stringify(settings, null, 2));
  // The age marks it as a mere copy, which the next launch makes anew.
  if (!savedByCli) utimesSync(file, 0, 0);
}

/** The CLI saves a file by replacing its link. That copy stays until the user's own file is newer. */
function linkEntries(original: string, mirror: string, except: string): void {
  mkdirSync(mirror, { recursive: true, mode: 0o700 });
  const theirs = new Set(namesIn(original).filter((name) => name !== except));
  for (const name of new Set([...namesIn(mirror), ...theirs])) {
    const link = join(mirror, name);
    const present = lstatSync(link, { throwIfNoEntry: false });
    if (present && !present.isSymbolicLink()) {
      const superseded =
        present.mtimeMs === 0 || (theirs.has(name) && lstatSync(join(original, name)).mtimeMs > present.mtimeMs);
      if (present.isDirectory() || !superseded) continue;
    }
    rmSync(link, { force: true });
    if (theirs.has(name)) symlinkSync(join(original, name), link);
  }
}
