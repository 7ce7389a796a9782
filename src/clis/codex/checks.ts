import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { hasOption, takeOption } from '../adapter.ts';
import {
  asksPermission,
  type Candidate,
  type Diagnosis,
  ok,
  type Preflight,
  problem,
  trustDiagnosis,
  upwards,
  withoutHooks,
} from '../preflight.ts';
import { codexHome, readConfig } from './adapter.ts';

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
    const { projects } = readConfig(candidate);
    const trusted = upwards(candidate.cwd).some((folder) => projects?.[folder]?.trust_level === 'trusted');
    return trustDiagnosis(trusted, 'codex', candidate.cwd);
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
    return Object.keys(hooks?.state ?? {}).some((name) => name.includes(FROM_COMMAND_LINE))
      ? ok('its hooks have been reviewed')
      : problem("it will ask you to review kickmux's hooks", 'run `kickmux` once, and answer in its pane');
  },
};
