import { hasOption, optionValues } from '../adapter.ts';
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
  warning,
  withoutHooks,
} from '../preflight.ts';
import { allSettings } from './settings.ts';

function permissionMode(candidate: Candidate): string {
  if (hasOption(candidate.args, '--allow-all', '--yolo')) return 'allow-all';
  return allSettings(candidate).findLast((each) => each.defaultPermissionMode)?.defaultPermissionMode ?? 'manual';
}

/** The option or setting that starts it in autopilot. */
function choiceOfAutopilot(candidate: Candidate): string | undefined {
  const { args } = candidate;
  if (hasOption(args, '--autopilot')) return '--autopilot';
  if (hasOption(args, '--mode', '--plan'))
    return optionValues(args, '--mode').at(-1) === 'autopilot' && !hasOption(args, '--plan')
      ? '--mode autopilot'
      : undefined;
  const mode = allSettings(candidate).findLast((each) => each.defaultMode)?.defaultMode;
  return mode === 'autopilot' ? 'defaultMode: autopilot' : undefined;
}

export const checks: Preflight = {
  login(candidate: Candidate): Diagnosis {
    const names = ['COPILOT_PROVIDER_BASE_URL', 'COPILOT_GITHUB_TOKEN', 'GH_TOKEN', 'GITHUB_TOKEN'];
    const variable = variableAmong(candidate, ...names);
    if (variable) return ok(`${variable} is set`);
    // It can also borrow the login of `gh`, where kickmux does not look.
    return allSettings(candidate).some(({ loggedInUsers }) => loggedInUsers?.length)
      ? ok('it has a saved login')
      : warning('no saved login was found', 'run `copilot login`, unless it uses the login of `gh`');
  },

  trust(candidate: Candidate): Diagnosis {
    const folders = allSettings(candidate)[0]?.trustedFolders ?? [];
    const trusted = upwards(candidate.cwd).some((folder) => folders.includes(folder));
    return trustDiagnosis(trusted || candidate.env.COPILOT_ALLOW_ALL === 'true', 'copilot', candidate.cwd);
  },

  permissions(candidate: Candidate): Diagnosis {
    const mode = permissionMode(candidate);
    return mode === 'allow-all'
      ? ok('it never asks for approval')
      : asksPermission(mode, "add an option such as --allow-tool='shell(npm:*)' for each command that it needs");
  },

  hooks(candidate: Candidate): Diagnosis {
    return allSettings(candidate).some(({ disableAllHooks }) => disableAllHooks)
      ? withoutHooks('disableAllHooks is set', 'remove it from its settings')
      : ok('hooks are added at each launch');
  },

  obstacles(candidate: Candidate): Diagnosis[] {
    const choice = permissionMode(candidate) === 'manual' && choiceOfAutopilot(candidate);
    const mend = 'use `automode: true` in its place, or give it all permissions';
    return choice ? [problem(`with ${choice} it asks for all permissions at its first prompt`, mend)] : [];
  },
};
