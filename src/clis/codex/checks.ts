import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { snakeCase } from 'es-toolkit';
import { hasOption, takeOption } from '../adapter.ts';
import {
  asksPermission,
  type Candidate,
  type Diagnosis,
  ok,
  type Preflight,
  problem,
  trustDiagnosis,
  warning,
  withoutHooks,
} from '../preflight.ts';
import { EVENTS } from './adapter.ts';
import { codexHome, isTrusted, readConfig } from './config.ts';

/** How Codex names hooks that came from its command line, in its record of reviewed ones. */
const FROM_COMMAND_LINE = 'session-flags';

export const checks: Preflight = {
  login(candidate: Candidate): Diagnosis {
    const { model_provider: name = 'openai', model_providers, cli_auth_credentials_store } = readConfig(candidate);
    const variable = model_providers?.[name]?.env_key;
    if (variable)
      return candidate.env[variable]
        ? ok(`it logs in with ${variable}`)
        : problem(`its provider ${name} needs ${variable}, which is not set`, `export ${variable}`);
    if (name !== 'openai') return ok(`its provider ${name} names no key`);
    return existsSync(join(codexHome(candidate), 'auth.json')) || /keyring|auto/.test(cli_auth_credentials_store ?? '')
      ? ok('it logs in with a saved login')
      : problem('it is not logged in', 'run `codex login`');
  },

  trust(candidate: Candidate): Diagnosis {
    return trustDiagnosis(isTrusted(readConfig(candidate), candidate.cwd), 'codex', candidate.cwd);
  },

  permissions(candidate: Candidate): Diagnosis {
    const { args } = candidate;
    const mode = hasOption(args, '--yolo', '--dangerously-bypass-approvals-and-sandbox')
      ? 'never'
      : (takeOption(args, '--ask-for-approval').value ??
        takeOption(args, '-a').value ??
        readConfig(candidate).approval_policy ??
        'on-request');
    return mode === 'never'
      ? ok('it never asks for approval')
      : asksPermission(typeof mode === 'string' ? mode : 'granular', 'add --ask-for-approval never; its sandbox stays');
  },

  hooks(candidate: Candidate): Diagnosis {
    const { features, hooks } = readConfig(candidate);
    if (features?.hooks === false) return withoutHooks('features.hooks is false', 'remove it from config.toml');
    if (hasOption(candidate.args, '--dangerously-bypass-hook-trust')) return ok('hooks run with no review');
    const reviewed = Object.keys(hooks?.state ?? {}).filter((name) => name.includes(FROM_COMMAND_LINE));
    return EVENTS.every((event) => reviewed.some((name) => name.includes(`:${snakeCase(event)}:`)))
      ? ok('its hooks have been reviewed')
      : problem("it will ask you to review kickmux's hooks", 'run `kickmux` once, and answer in its pane');
  },

  rebindsEnter(candidate: Candidate): string | undefined {
    const { composer, global } = readConfig(candidate).tui?.keymap ?? {};
    const sends = [composer?.submit ?? global?.submit ?? 'enter'].flat().some((key) => /^(enter|return)$/i.test(key));
    return sends ? undefined : `tui.keymap in ${join(codexHome(candidate), 'config.toml')}`;
  },

  obstacles(candidate: Candidate): Diagnosis[] {
    const { sandbox_mode, default_permissions } = readConfig(candidate);
    const setting = sandbox_mode ? 'sandbox_mode' : 'default_permissions';
    return (sandbox_mode ?? default_permissions)?.endsWith('read-only')
      ? [warning(`${setting} is read-only, so its own kickmux commands fail`, 'use --sandbox workspace-write')]
      : [];
  },
};
