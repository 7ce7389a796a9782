import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { hasOption, homeOf, readSettings, takeOption } from '../adapter.ts';
import {
  asksPermission,
  type Candidate,
  type Diagnosis,
  forScreenReader,
  ok,
  type Preflight,
  problem,
  trustDiagnosis,
  upwards,
  warning,
  withoutHooks,
} from '../preflight.ts';
import { geminiHome, projectSettings, runsInContainer, settingsOf, trustIn, userSettings } from './settings.ts';

function hasKey(candidate: Candidate): boolean {
  const folders = [...upwards(candidate.cwd), homeOf(candidate)];
  const files = folders.flatMap((folder) => [join(folder, '.gemini/.env'), join(folder, '.env')]);
  return [candidate.env, ...files.map((file) => readSettings<NodeJS.ProcessEnv>(file, parseEnv))].some(
    (variables) => variables.GEMINI_API_KEY,
  );
}

export const checks: Preflight = {
  login(candidate: Candidate): Diagnosis {
    const method = userSettings(candidate).security?.auth?.selectedType;
    if (!method) return problem('it will ask how to log in', 'run `gemini` once, and log in');
    // Either may also lie in the system's keychain, where kickmux does not look.
    if (method === 'gemini-api-key' && !hasKey(candidate))
      return warning('GEMINI_API_KEY is not set', 'export it, unless Gemini CLI has stored the key');
    if (method === 'oauth-personal' && !existsSync(join(geminiHome(candidate), 'oauth_creds.json')))
      return warning('no saved login was found', 'run `gemini` once, to see that it is logged in');
    return ok(`it logs in with ${method}`);
  },

  trust(candidate: Candidate): Diagnosis {
    const trust = trustIn(candidate);
    return trust === 'refused'
      ? problem('the folder is marked as untrusted', `run \`gemini\` in ${candidate.cwd}, and then /permissions`)
      : trustDiagnosis(trust === 'given', 'gemini', candidate.cwd);
  },

  permissions(candidate: Candidate): Diagnosis {
    const mode = hasOption(candidate.args, '--yolo', '-y')
      ? 'yolo'
      : (takeOption(candidate.args, '--approval-mode').value ??
        settingsOf(candidate).general?.defaultApprovalMode ??
        'default');
    return mode === 'yolo'
      ? ok('it never asks for approval')
      : asksPermission(mode, `allow the commands that it needs in ${join(geminiHome(candidate), 'policies')}`);
  },

  hooks(candidate: Candidate): Diagnosis {
    if (runsInContainer(candidate)) return withoutHooks('hooks cannot leave its sandbox', 'run it without --sandbox');
    const { enabled, disabled } = settingsOf(candidate).hooksConfig ?? {};
    if (enabled === false) return withoutHooks('hooksConfig.enabled is false', 'remove it from its settings');
    return disabled?.includes('kickmux')
      ? withoutHooks('hooksConfig.disabled lists kickmux', 'remove it from that list')
      : ok('hooks are added at each launch');
  },

  rebindsEnter(candidate: Candidate): string | undefined {
    const file = join(geminiHome(candidate), 'keybindings.json');
    const rebound = Object.values(readSettings<{ command?: string; key?: string }[]>(file)).find(
      (each) =>
        /^(enter|return)$/i.test(Object(each).key) && /^(-input.submit|input.newline)$/.test(Object(each).command),
    );
    return rebound && `${JSON.stringify(rebound)} in ${file}`;
  },

  obstacles(candidate: Candidate): Diagnosis[] {
    const forReader =
      hasOption(candidate.args, '--screen-reader') || settingsOf(candidate).ui?.accessibility?.screenReader;
    return [
      forReader ? forScreenReader('ui.accessibility.screenReader') : [],
      projectSettings(candidate).ui?.errorVerbosity === 'low'
        ? warning(
            'with ui.errorVerbosity low it retries a spent quota without end',
            'remove it from .gemini/settings.json',
          )
        : [],
    ].flat();
  },
};
