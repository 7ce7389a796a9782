import { platform } from '../../platform/current.ts';
import { hasOption, takeOption } from '../adapter.ts';
import {
  asksPermission,
  type Candidate,
  type Diagnosis,
  forScreenReader,
  isContainer,
  ok,
  type Preflight,
  problem,
  trustDiagnosis,
  variableAmong,
  withoutHooks,
} from '../preflight.ts';
import { setting, trustLevel } from './settings.ts';

export const checks: Preflight = {
  login(candidate: Candidate): Diagnosis {
    const method =
      takeOption(candidate.args, '--auth-type').value ??
      setting(candidate, ({ security }) => security?.auth?.selectedType) ??
      variableAmong(candidate, 'OPENAI_API_KEY', 'ANTHROPIC_API_KEY', 'GEMINI_API_KEY');
    return method
      ? ok(`it logs in with ${method}`)
      : problem('it will ask how to log in', 'run `qwen` once, and log in');
  },

  trust(candidate: Candidate): Diagnosis {
    if (!setting(candidate, ({ security }) => security?.folderTrust?.enabled)) return ok('it asks about no folder');
    const level = trustLevel(candidate);
    return level === 'DO_NOT_TRUST'
      ? problem('the folder is marked as untrusted', `run \`qwen\` in ${candidate.cwd}, and then /trust`)
      : trustDiagnosis(level !== undefined, 'qwen', candidate.cwd);
  },

  permissions(candidate: Candidate): Diagnosis {
    const mode = hasOption(candidate.args, '--yolo', '-y')
      ? 'yolo'
      : (takeOption(candidate.args, '--approval-mode').value ??
        setting(candidate, ({ tools }) => tools?.approvalMode) ??
        'auto');
    return mode === 'yolo'
      ? ok('it never asks for approval')
      : asksPermission(mode, 'list the commands that it needs under permissions.allow in its settings');
  },

  hooks(candidate: Candidate): Diagnosis {
    const option = ['--safe-mode', '--bare'].find((name) => hasOption(candidate.args, name));
    if (option) return withoutHooks(`${option} leaves kickmux's hooks out`, `run it without ${option}`);
    const sandbox = setting(candidate, ({ tools }) => tools?.sandbox) || hasOption(candidate.args, '--sandbox', '-s');
    if (isContainer(candidate.env.QWEN_SANDBOX, sandbox, platform.name))
      return withoutHooks('hooks cannot leave its sandbox', 'run it without --sandbox, tools.sandbox and QWEN_SANDBOX');
    return setting(candidate, ({ disableAllHooks }) => disableAllHooks)
      ? withoutHooks('disableAllHooks is set', 'remove it from its settings')
      : ok('hooks are added at each launch');
  },

  obstacles(candidate: Candidate): Diagnosis[] {
    const forReader =
      hasOption(candidate.args, '--screen-reader') || setting(candidate, ({ ui }) => ui?.accessibility?.screenReader);
    return [
      forReader ? forScreenReader('ui.accessibility.screenReader') : [],
      setting(candidate, ({ ui }) => ui?.enableFollowupSuggestions)
        ? problem(
            'with ui.enableFollowupSuggestions its suggestions look like a draft, which holds every message',
            'remove it from its settings',
          )
        : [],
      setting(candidate, ({ general }) => general?.chatRecording) === false
        ? problem(
            'general.chatRecording is false, so there is no usage, handoff or resuming',
            'remove it from its settings',
          )
        : [],
    ].flat();
  },
};
