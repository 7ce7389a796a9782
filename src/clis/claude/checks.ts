import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasOption, homeOf, readSettings, takeOption } from '../adapter.ts';
import {
  asksPermission,
  type Candidate,
  type Diagnosis,
  ok,
  type Preflight,
  problem,
  trustDiagnosis,
  upwards,
  variableAmong,
  withoutHooks,
} from '../preflight.ts';
import { allSettings, configFolder } from './adapter.ts';

/** Claude Code remembers an approved key by its last characters. */
const KEY_END = 20;
const OTHER_LOGINS = [
  'ANTHROPIC_AUTH_TOKEN',
  'CLAUDE_CODE_OAUTH_TOKEN',
  ...['BEDROCK', 'VERTEX', 'FOUNDRY'].map((cloud) => `CLAUDE_CODE_USE_${cloud}`),
];

interface State {
  hasCompletedOnboarding: boolean;
  oauthAccount: object;
  primaryApiKey: string;
  customApiKeyResponses: Partial<Record<'approved' | 'rejected', string[]>>;
  projects: Record<string, { hasTrustDialogAccepted?: boolean }>;
}

function stateOf(candidate: Candidate): Partial<State> {
  return readSettings<State>(join(candidate.env.CLAUDE_CONFIG_DIR ?? homeOf(candidate), '.claude.json'));
}

export const checks: Preflight = {
  login(candidate: Candidate): Diagnosis {
    const { hasCompletedOnboarding, customApiKeyResponses: answers, oauthAccount, primaryApiKey } = stateOf(candidate);
    if (!hasCompletedOnboarding) return problem('it will show its first-run screens', 'run `claude` once, and log in');
    const keyEnd = candidate.env.ANTHROPIC_API_KEY?.slice(-KEY_END);
    if (keyEnd && answers?.approved?.includes(keyEnd)) return ok('it logs in with ANTHROPIC_API_KEY');
    if (keyEnd && !answers?.rejected?.includes(keyEnd))
      return problem('it will ask whether to use ANTHROPIC_API_KEY', 'run `claude` once with that key, and answer');
    const settings = allSettings(candidate);
    const env = Object.assign({}, candidate.env, ...settings.map((each) => each.env));
    const saved = oauthAccount || primaryApiKey || existsSync(join(configFolder(candidate), '.credentials.json'));
    const login =
      variableAmong({ ...candidate, env }, ...OTHER_LOGINS) ??
      (settings.some((each) => each.apiKeyHelper) ? 'apiKeyHelper' : saved && 'a saved login');
    return login ? ok(`it logs in with ${login}`) : problem('it is not logged in', 'run `claude`, and then /login');
  },

  trust(candidate: Candidate): Diagnosis {
    const { projects } = stateOf(candidate);
    const trusted = upwards(candidate.cwd).some((folder) => projects?.[folder]?.hasTrustDialogAccepted);
    return trustDiagnosis(trusted, 'claude', candidate.cwd);
  },

  permissions(candidate: Candidate): Diagnosis {
    const mode = hasOption(candidate.args, '--dangerously-skip-permissions')
      ? 'bypassPermissions'
      : (takeOption(candidate.args, '--permission-mode').value ??
        allSettings(candidate).find((each) => each.permissions?.defaultMode)?.permissions?.defaultMode ??
        'auto');
    return ['dontAsk', 'bypassPermissions', 'auto'].includes(mode)
      ? ok(`its permission mode is ${mode}`)
      : asksPermission(mode, 'use --permission-mode dontAsk, and list what it needs in --allowedTools');
  },

  hooks(candidate: Candidate): Diagnosis {
    if (hasOption(candidate.args, '--bare')) return withoutHooks('--bare turns hooks off', 'remove --bare');
    return allSettings(candidate).find((each) => each.disableAllHooks !== undefined)?.disableAllHooks
      ? withoutHooks('disableAllHooks is set', 'remove it from its settings')
      : ok('hooks are added at each launch');
  },
};
