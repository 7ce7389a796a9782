import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { parseEnv } from 'node:util';
import { hasOption, homeOf, readSettings, takeOption } from '../adapter.ts';
import {
  asksPermission,
  type Candidate,
  type Diagnosis,
  nearestTrustLevel,
  ok,
  type Preflight,
  problem,
  trustDiagnosis,
  upwards,
  warning,
  withoutHooks,
} from '../preflight.ts';
import { geminiHome, runsInContainer, trustFile, userSettings } from './adapter.ts';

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
    const level = nearestTrustLevel(readSettings<Record<string, string>>(trustFile(candidate)), candidate.cwd);
    const waived =
      userSettings(candidate).security?.folderTrust?.enabled === false ||
      hasOption(candidate.args, '--skip-trust') ||
      candidate.env.GEMINI_CLI_TRUST_WORKSPACE === 'true';
    if (!waived && level === 'DO_NOT_TRUST')
      return problem('the folder is marked as untrusted', `run \`gemini\` in ${candidate.cwd}, and then /permissions`);
    return trustDiagnosis(waived || level !== undefined, 'gemini', candidate.cwd);
  },

  permissions(candidate: Candidate): Diagnosis {
    const mode = hasOption(candidate.args, '--yolo', '-y')
      ? 'yolo'
      : (takeOption(candidate.args, '--approval-mode').value ??
        userSettings(candidate).general?.defaultApprovalMode ??
        'default');
    return mode === 'yolo'
      ? ok('it never asks for approval')
      : asksPermission(mode, `allow the commands that it needs in ${join(geminiHome(candidate), 'policies')}`);
  },

  hooks(candidate: Candidate): Diagnosis {
    if (runsInContainer(candidate)) return withoutHooks('hooks cannot leave its sandbox', 'run it without --sandbox');
    return userSettings(candidate).hooksConfig?.enabled === false
      ? withoutHooks('hooksConfig.enabled is false', 'remove it from its settings')
      : ok('hooks are added at each launch');
  },
};
