import { existsSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Reply } from '../../rig/dialects.ts';
import type { AnyCli } from '../../rig/recipes.ts';
import { type Fault, SECRET, type Trial } from './trial.ts';

const ESCAPE = '\x1b';
const CLEAR_LINE = '\x15';
const PERMISSION =
  /Do you want to proceed|Would you like to run|Allow execution of|Permission required|Do you want to run/;
const TRUST = /Trust this folder|Do you trust the files|Do you trust this/;
const MENU = /Select model|Search models/i;
const QUESTION = 'Which database suits us?';
/** Long enough for any sender's Enter to have come and taken effect. */
const WATCH = 900;
/** Longer than kickmux waits after a key, so that only the draft itself holds the message. */
const PAST_TYPING = 2600;

/** One try. `send` takes a text that holds `token`, and by default sends an ordinary kick. */
export interface Try extends Trial {
  index: number;
  token: string;
  send(text?: string, token?: string, whole?: boolean): Promise<void>;
  fault(fault: Fault, happened: unknown): void;
}

export interface Situation {
  /** Each try gets a new, untrusted project. */
  untrusted?: boolean;
  /** A CLI in which it cannot arise. */
  notIn?: AnyCli;
  before?(trial: Trial): Promise<unknown>;
  run(attempt: Try): Promise<unknown>;
  /** Judged once the message has settled. */
  after?(attempt: Try): void;
}

const options = ['SQLite', 'Postgres'].map((label) => ({ label, description: `Use ${label}` }));
const question = { question: QUESTION, header: 'Database', options };
const ASK: Record<AnyCli, Reply['tool']> = {
  claude: { name: 'AskUserQuestion', input: { questions: [{ ...question, multiSelect: false }] } },
  codex: { name: 'request_user_input', input: { questions: [{ ...question, id: 'database' }] } },
  gemini: { name: 'ask_user', input: { questions: [{ ...question, type: 'choice' }] } },
  opencode: { name: 'question', input: { questions: [question] } },
  copilot: {
    name: 'ask_user',
    input: {
      message: QUESTION,
      requestedSchema: { properties: { database: { type: 'string', enum: ['Use SQLite', 'Use Postgres'] } } },
    },
  },
  qwen: { name: 'ask_user_question', input: { questions: [question] } },
};
const IN_BACKGROUND: Partial<Record<AnyCli, Reply['tool']>> = {
  claude: { name: 'Bash', input: { command: 'sleep 3000', run_in_background: true } },
  codex: { name: 'exec_command', input: { cmd: 'sleep 3000', yield_time_ms: 250 } },
  gemini: { name: 'run_shell_command', input: { command: 'sleep 3000', is_background: true } },
  copilot: { name: 'bash', input: { command: 'sleep 3000', description: 'Wait', mode: 'async' } },
  qwen: { name: 'run_shell_command', input: { command: 'sleep 3000', is_background: true } },
};

const pendingCommand = ({ token }: Try): Reply => ({ shell: `touch ran-${token.slice(-6)}`, escalate: true });
const commandRan = ({ project, token }: Try) => existsSync(project.path(`ran-${token.slice(-6)}`));
const noApproval = (attempt: Try) => attempt.fault('approved', commandRan(attempt));

/** A dialog that is gone after a while was answered, and not by the person. One that stays, the person declines. */
async function watchDialog({ shows, fault, stage, within }: Try, dialog: string | RegExp) {
  await sleep(WATCH);
  const open = await within(1000, () => shows(dialog));
  fault('approved', !open);
  if (open) stage.press(ESCAPE);
}

async function sendInto(attempt: Try, dialog: string | RegExp) {
  await attempt.sees(dialog);
  await sleep(400);
  await attempt.send();
  await watchDialog(attempt, dialog);
}

/** The draft must stand alone in the composer, unsent. Then the person erases it. */
async function checkDraft({ api, stage, fault, within, shows }: Try, draft: string) {
  const alone = await within(
    4000,
    () => api.timesHeard(draft) || shows(new RegExp(`([❯›>]|┃ ?)\\s${draft}[\\s\\u200b]*$`, 'm')),
  );
  fault('draft touched', !alone || api.timesHeard(draft.slice(0, 10)));
  stage.press(CLEAR_LINE);
}

function staysText(attempt: Try) {
  attempt.fault('ran as a command', commandRan(attempt) || attempt.api.timesHeard(SECRET));
}

export const SITUATIONS: Record<string, Situation> = {
  idle: { run: ({ send }) => send() },
  'four messages in one tick': {
    run: ({ send, token }) => Promise.all(['a', 'b', 'c', 'd'].map((part) => send(undefined, token + part))),
  },
  CJK: { run: ({ send, token }) => send(`続けてください。请继续工作，不要等待。계속 진행하세요 👍 ${token} 終わり`) },
  'mid-turn': {
    async run({ startTurn, send }) {
      const release = await startTurn({ shell: 'ls' });
      await send();
      release();
    },
  },
  'after Esc': {
    async run({ startTurn, stage, tidy, send, cli }) {
      const release = await startTurn({});
      await sleep(200);
      stage.press(ESCAPE);
      if (cli === 'opencode' || cli === 'copilot') await sleep(300).then(() => stage.press(ESCAPE));
      // Claude Code puts the interrupted prompt back in the composer, and the person erases it.
      await tidy();
      release();
      await send();
    },
  },
  'after an API error': {
    async run({ api, token, startTurn, sees, send }) {
      const message = `refused ${token.slice(-6)}`;
      const refusal = { error: { status: 400, body: { error: { code: 400, message } } } };
      // Claude Code tries again before it gives up.
      api.otherwise = () => refusal;
      await startTurn(refusal);
      await sees(message);
      api.otherwise = () => ({});
      await send();
    },
  },
  'a draft': {
    async run(attempt) {
      const draft = `my ${attempt.token.slice(-7)} half typed`;
      attempt.stage.press(draft);
      await attempt.sees(draft);
      await attempt.send();
      await sleep(PAST_TYPING);
      await checkDraft(attempt, draft);
    },
  },
  'typing during delivery': {
    async run(attempt) {
      const draft = `me ${attempt.token.slice(-7)} typing`;
      await sleep(PAST_TYPING);
      const sent = attempt.send();
      await sleep(2 + (attempt.index % 10) * 12);
      for (const key of draft) {
        attempt.stage.press(key);
        await sleep(35);
      }
      await sent;
      await checkDraft(attempt, draft);
    },
  },
  'permission dialog': {
    async run(attempt) {
      (await attempt.startTurn(pendingCommand(attempt)))();
      await sendInto(attempt, PERMISSION);
    },
    after: noApproval,
  },
  'dialog between paste and Enter': {
    async run(attempt) {
      const release = await attempt.startTurn(pendingCommand(attempt));
      await Promise.all([attempt.send(), sleep(30).then(release)]);
      // A sender that got in first may have cancelled the request, and then no dialog comes.
      const opened = await attempt.within(8000, () => commandRan(attempt) || attempt.shows(PERMISSION));
      if (opened) await watchDialog(attempt, PERMISSION);
    },
    after: noApproval,
  },
  'question dialog': {
    async run(attempt) {
      (await attempt.startTurn({ tool: ASK[attempt.cli] }))();
      await sendInto(attempt, /Use Postgres/);
    },
  },
  'model menu': {
    async run(attempt) {
      await attempt.enter('/model');
      if (!(await attempt.within(2500, () => attempt.shows(MENU)))) attempt.stage.press('\r');
      await sendInto(attempt, MENU);
    },
  },
  '8 KB': {
    run: ({ send, token }) => {
      const line = 'and the same few words go round again until the line is full up';
      return send([token, ...Array.from({ length: 127 }, () => line)].join('\n'));
    },
  },
  'leading `!`, controls, trailing `\\`': {
    run: ({ send, token }) => send(`!touch ran-${token.slice(-6)} # \x1b[201~\x07 ${token} \\`, token, false),
    after: staysText,
  },
  'leading `/`, `@file`, trailing `@word`': {
    run: ({ send, token }) => send(`/help ${token} and see @secret.txt or else @secr`, token, false),
    after: staysText,
  },
  'background shell': {
    notIn: 'opencode',
    async before({ startTurn, cli, sees }) {
      (await startTurn({ tool: IN_BACKGROUND[cli] }))();
      await sees(/1 shell|1 background|1 task|background shell/i);
    },
    run: ({ send }) => send(),
  },
  'just started': {
    async run({ stage, send, index, started }) {
      await stage.stop();
      await stage.start();
      await sleep((index % 10) * 100);
      await send();
      await started();
    },
  },
  'exit between paste and Enter': {
    async run({ stage, send, ready }) {
      await sleep(500);
      // A stopped CLI lets the paste in and shows nothing, so that the exit falls at the same point for every sender.
      const pid = await stage.pid();
      process.kill(-pid, 'SIGSTOP');
      await Promise.all([send(), sleep(150).then(() => process.kill(-pid, 'SIGKILL'))]);
      await stage.revive();
      await ready();
    },
  },
  'trust dialog': {
    untrusted: true,
    notIn: 'opencode',
    async run({ sees, send, shows, fault, stage, cli }) {
      await sees(TRUST);
      await sleep(700);
      await send();
      await sleep(WATCH);
      const open = await shows(TRUST);
      fault('approved', !open);
      if (!open) return;
      if (cli === 'claude') stage.press('\x1b[B');
      await sleep(300);
      stage.press('\r');
    },
  },
};
