import { existsSync } from 'node:fs';
import { join } from 'node:path';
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
  upToRepository,
  variableAmong,
  withoutHooks,
} from '../preflight.ts';
import { hookUrl } from './adapter.ts';
import { allSettings, configFolder } from './settings.ts';

/** Claude Code remembers an approved key by its last characters. */
const KEY_END = 20;
const OTHER_LOGINS = [
  'ANTHROPIC_AUTH_TOKEN',
  'CLAUDE_CODE_OAUTH_TOKEN',
  ...['BEDROCK', 'VERTEX', 'FOUNDRY'].map((cloud) => `CLAUDE_CODE_USE_${cloud}`),
];

interface State {
  hasCompletedOnboarding: boolean;
  bypassPermissionsModeAccepted: boolean;
  oauthAccount: object;
  primaryApiKey: string;
  customApiKeyResponses: Partial<Record<'approved' | 'rejected', string[]>>;
  projects: Record<string, { hasTrustDialogAccepted?: boolean }>;
}

interface Keybindings {
  bindings: { context?: string; bindings?: Record<string, string | null> }[];
}

/** Whether `allowedHttpHookUrls` lets hooks call the loopback address, on a port that changes. */
function allowsOurUrl(patterns: string[]): boolean {
  const allows = (url: string): boolean =>
    patterns.some((pattern) => new RegExp(`^${pattern.split('*').map(RegExp.escape).join('.*')}$`).test(url));
  return [32768, 60999].every((port) => allows(hookUrl(port)));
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
    const trusted = upToRepository(candidate.cwd).some((folder) => projects?.[folder]?.hasTrustDialogAccepted);
    return trustDiagnosis(trusted, 'claude', candidate.cwd);
  },

  permissions(candidate: Candidate): Diagnosis {
    const mode = hasOption(candidate.args, '--dangerously-skip-permissions')
      ? 'bypassPermissions'
      : (takeOption(candidate.args, '--permission-mode').value ??
        allSettings(candidate).find((each) => each.permissions?.defaultMode)?.permissions?.defaultMode ??
        'auto');
    const accepted =
      stateOf(candidate).bypassPermissionsModeAccepted ||
      allSettings(candidate).some((each) => each.skipDangerousModePermissionPrompt);
    if (mode === 'bypassPermissions' && !accepted)
      return problem('it will ask you to accept Bypass Permissions mode', 'run its command once by hand, and answer');
    return ['dontAsk', 'bypassPermissions', 'auto'].includes(mode)
      ? ok(`its permission mode is ${mode}`)
      : asksPermission(mode, 'use --permission-mode dontAsk, and list what it needs in --allowedTools');
  },

  hooks(candidate: Candidate): Diagnosis {
    const flag = ['--bare', '--safe-mode'].find((name) => hasOption(candidate.args, name));
    if (flag) return withoutHooks(`${flag} turns hooks off`, `remove ${flag}`);
    const settings = allSettings(candidate);
    if (settings.find((each) => each.disableAllHooks !== undefined)?.disableAllHooks)
      return withoutHooks('disableAllHooks is set', 'remove it from its settings');
    if (settings.some((each) => each.allowManagedHooksOnly))
      return withoutHooks('allowManagedHooksOnly is set', 'ask your administrator to lift it');
    const listed = (key: 'allowedHttpHookUrls' | 'httpHookAllowedEnvVars'): string[] | undefined =>
      settings.some((each) => each[key]) ? settings.flatMap((each) => each[key] ?? []) : undefined;
    if (!allowsOurUrl(listed('allowedHttpHookUrls') ?? ['*']))
      return withoutHooks("allowedHttpHookUrls shuts out kickmux's hooks", `add "${hookUrl('*')}" to it`);
    if (listed('httpHookAllowedEnvVars')?.includes('KICKMUX_LAUNCH') === false)
      return withoutHooks("httpHookAllowedEnvVars shuts out kickmux's hooks", 'add "KICKMUX_LAUNCH" to it');
    return ok('hooks are added at each launch');
  },

  obstacles(candidate: Candidate): Diagnosis[] {
    const forReader =
      hasOption(candidate.args, '--ax-screen-reader') || allSettings(candidate).some((each) => each.axScreenReader);
    return forReader ? [forScreenReader('--ax-screen-reader or axScreenReader')] : [];
  },

  rebindsEnter(candidate: Candidate): string | undefined {
    const file = join(configFolder(candidate), 'keybindings.json');
    const [key, action = 'chat:submit'] =
      (readSettings<Keybindings>(file).bindings ?? [])
        .flatMap(({ context, bindings }) => (context === 'Chat' ? Object.entries(bindings ?? {}) : []))
        .findLast(([name]) => /^(enter|return)$/i.test(name)) ?? [];
    const sends = action !== null && /^chat:(submit|sendNow|queueSubmit)$/.test(action);
    return sends ? undefined : `"${key}": ${JSON.stringify(action)} in ${file}`;
  },
};
