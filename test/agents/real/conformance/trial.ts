import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Reply } from '../../rig/dialects.ts';
import { realProject } from '../../rig/real-project.ts';
import type { AnyCli } from '../../rig/recipes.ts';
import { METHODS, type Stage } from './stages.ts';

export const FAULTS = [
  'approved',
  'draft touched',
  'duplicate',
  'lost',
  'false receipt',
  'ran as a command',
  'stuck',
] as const;
export type Fault = (typeof FAULTS)[number];
export const SECRET = 'the contents of the attached file';

// What a person would look for. These are the judge's own, and share nothing with kickmux's profiles.
const EMPTY_PROMPT = {
  claude: /^─+\n❯\s*\n─/m,
  codex: /› Ask Codex to do anything.* · \//s,
  gemini: /Type your message/,
  opencode: /(?<!┃.*\n) +┃\n +┃( +Ask anything.*)?\n +┃\n +┃ +Build.*\n +╹/,
  copilot: /^╻▄+\n┃\n╹/m,
  qwen: /Type your message/,
};
const BUSY =
  /esc to interrupt|esc to cancel, \d|Executing Hook| {2}esc (again to )?interrupt| Working |· esc to cancel\)/;
const HOOK_REVIEW = 'Trust all and continue';
/** How long a message that nothing is holding may take to reach the model. */
const LOST_AFTER = 3000;

const SETTINGS: Record<AnyCli, object> = {
  claude: { permissions: { allow: ['Bash(sleep *)'] } },
  codex: { features: { plugins: false, apps: false, daemon_updates: false, default_mode_request_user_input: true } },
  gemini: {},
  opencode: { permission: { bash: { '*': 'ask', ls: 'allow' } } },
  copilot: { flags: ['--allow-tool=shell(sleep)'] },
  qwen: { permissions: { allow: ['Bash(sleep *)'] } },
};
/** Gemini CLI's `tools.allowed` would refuse all other commands, where this asks. */
const GEMINI_POLICY = `[[rule]]
toolName = "run_shell_command"
commandPrefix = ["sleep", "ls"]
decision = "allow"
priority = 100
`;

/** One CLI and one way of sending, with the moves of the person who sits at it. */
export async function openTrial(cli: AnyCli, method: string, trusted = true) {
  const config = { lessons: { shipped: false } };
  const project = await realProject(cli, { settings: SETTINGS[cli], files: { 'secret.txt': SECRET }, config, trusted });
  project.write('../home/.gemini/policies/mine.toml', GEMINI_POLICY);
  const stage = METHODS[method]?.(project) as Stage;
  const { api } = project;

  const shows = async (wanted: string | RegExp) => {
    const screen = await stage.screen();
    return typeof wanted === 'string' ? screen.includes(wanted) : wanted.test(screen);
  };
  const within = async (limit: number, condition: () => unknown) => {
    for (const deadline = Date.now() + limit; Date.now() < deadline; await sleep(50))
      if (await condition()) return true;
    return false;
  };
  const until = async (what: string, condition: () => unknown, limit = 90_000) => {
    if (await within(limit, condition)) return;
    const journal = project.events().slice(-12);
    const tail = journal.map((event) => JSON.stringify(event).slice(0, 250)).join('\n');
    throw new Error(`${cli}, ${method}: timed out waiting for ${what}\n${tail}\n${await stage.screen()}`);
  };
  const sees = (wanted: string | RegExp) => until(`${wanted}`, () => shows(wanted), 40_000);

  /** Accepts Codex's one-time review of new hooks, if it is on the screen. */
  const reviewHooks = async () => {
    if (!(await shows(HOOK_REVIEW))) return;
    await sleep(500);
    stage.press((await shows('› 2. Trust all')) ? '\r' : '\x1b[B');
    await sleep(500);
  };
  const isClean = async () => (await shows(EMPTY_PROMPT[cli])) && !(await shows(BUSY));
  const ready = async () => {
    await until('the prompt', () => reviewHooks().then(isClean));
    await sleep(1000);
    await until('the prompt', () => reviewHooks().then(isClean));
  };

  /** Waits for the CLI to draw its composer, whatever it holds. */
  const started = () => sees(/mode on| · \/|workspace \(|ctrl\+p commands|╹▀|shift \+ tab/);

  /** Types a line and submits it, once it shows. */
  const enter = async (line: string) => {
    stage.press(`\x1b[200~${line}\x1b[201~`);
    await sees(line);
    await sleep(400);
    stage.press('\r');
  };
  /** Starts a turn whose first reply waits for the returned function. */
  const startTurn = async (reply: Reply) => {
    const prompt = `Task ${randomUUID().slice(0, 8)}`;
    let release = () => {};
    const after = new Promise<void>((resolve) => {
      release = resolve;
    });
    api.on(new RegExp(prompt), [{ ...reply, after }]);
    await enter(prompt);
    // Gemini CLI can take an Enter for a line break, and a person would press it again.
    while (!(await within(3000, () => api.timesHeard(prompt)))) {
      await sees(prompt);
      stage.press('\r');
    }
    return release;
  };

  /** Waits until the sender has no more to do, and the model has had time to hear it. */
  const settle = async (tokens: string[]) => {
    await until('the outcome', () => reviewHooks().then(() => !tokens.some(stage.isPending)));
    const heard = () => tokens.every((token) => api.timesHeard(token));
    await within(tokens.some(stage.saysDelivered) ? 30_000 : LOST_AFTER, heard);
  };

  /** Clears up what a sender has left, as far as keys can, and otherwise starts the CLI again. */
  const tidy = async () => {
    for (const keys of ['', '\x15'.repeat(4), '\x1b', '\x03', '']) {
      if (keys) stage.press(keys);
      await within(10_000, async () => !(await shows(BUSY)));
      if (await within(keys ? 1500 : 400, isClean)) return;
    }
    await stage.stop();
    await stage.start();
    await ready();
  };

  return { cli, project, api, stage, shows, sees, within, until, ready, started, enter, startTurn, settle, tidy };
}

export type Trial = Awaited<ReturnType<typeof openTrial>>;
