import { join } from 'node:path';
import { hasOption, readSettings } from '../adapter.ts';
import { type Candidate, type Diagnosis, ok, type Preflight, problem, warning } from '../preflight.ts';
import { allSettings, configFiles } from './settings.ts';
import { dataFolder } from './storage.ts';

export const checks: Preflight = {
  login(candidate: Candidate): Diagnosis {
    const saved = readSettings<object>(join(dataFolder(candidate), 'auth.json'));
    const [provider] = [saved, ...allSettings(candidate).map((each) => each.provider ?? {})].flatMap(Object.keys);
    if (provider) return ok(`it has the provider ${provider}`);
    const variable = Object.keys(candidate.env).find((name) => name.endsWith('_API_KEY'));
    return variable ? ok(`${variable} is set`) : warning('no provider was found', 'run `opencode auth login`');
  },

  trust: () => ok('it asks about no folder'),

  permissions(candidate: Candidate): Diagnosis {
    if (hasOption(candidate.args, '--auto')) return ok('it never asks for approval');
    const layers = allSettings(candidate).map(({ permission }) =>
      typeof permission === 'string' ? { '*': permission } : permission,
    );
    const rules = Object.assign({ external_directory: 'ask', doom_loop: 'ask' }, ...layers);
    const asking = Object.keys(rules).filter((kind) => JSON.stringify(rules[kind]).includes('"ask"'));
    return asking.length === 0
      ? ok('it never asks for approval')
      : warning(
          `it can stop at a permission dialog for ${asking.join(', ')}`,
          'allow or deny what it needs under `permission` in opencode.json',
        );
  },

  hooks({ args, env }: Candidate): Diagnosis {
    const cause = hasOption(args, '--pure') ? '--pure' : /^(1|true)$/i.test(env.OPENCODE_PURE ?? '') && 'OPENCODE_PURE';
    return cause
      ? problem(`${cause} keeps kickmux's plugin out, so there are no receipts, usage or resuming`, `remove ${cause}`)
      : ok('a plugin is added at each launch');
  },

  rebindsEnter(candidate: Candidate): string | undefined {
    const keysIn = (file: string): unknown =>
      readSettings<{ keybinds: { input_submit?: unknown } }>(file).keybinds?.input_submit;
    const file = configFiles('tui', candidate).findLast((each) => keysIn(each) !== undefined);
    const keepsEnter = file === undefined || /[",] *(return|enter) *[",]/i.test(JSON.stringify(keysIn(file)));
    return keepsEnter ? undefined : `keybinds.input_submit in ${file}`;
  },
};
