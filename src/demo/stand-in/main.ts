import { spawn } from 'node:child_process';
import { appendFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { ScriptedAgent } from './agent.ts';
import { Channels } from './channels.ts';
import { PROJECT_FOLDER, StandInConversation } from './conversation.ts';
import { ask, MODEL_MENU, TRUST_DIALOG, UNSEEN_DIALOG } from './dialogs.ts';
import { Keyboard } from './keyboard.ts';
import { readOptions } from './options.ts';
import { Script } from './script.ts';
import { StandInView } from './view.ts';

// A scripted agent that speaks Claude Code's channels, for the demo and the tests.

async function main(): Promise<void> {
  const options = readOptions();
  const { quirks } = options;
  const conversation = new StandInConversation(options);
  const script = new Script(options.script, PROJECT_FOLDER);
  const view = new StandInView();
  const channels = new Channels(options, conversation, view);
  const agent = new ScriptedAgent({ view, channels, script, quirks });
  const keyboard = new Keyboard(view, quirks);

  // Claude Code outlives its terminal for long enough to record what it has accepted.
  const quit = (): void => void channels.settled.then(() => process.exit(0));
  process.on('SIGHUP', quit).on('SIGTERM', quit);
  process.stdin.on('error', quit);
  process.stdout.on('error', quit);
  process.on('exit', () => {
    channels.report('clear');
    process.stdout.write('\x1b[?2004l\x1b[?1049l\x1b[?25h');
  });
  keyboard.on('quit', quit);
  keyboard.on('probed', () => channels.startReporting());
  keyboard.on('escape', () => agent.interrupt());
  keyboard.on('submit', (text) => agent.submit(text));
  keyboard.once('paste', () => {
    if (quirks.has('exit-after-paste')) process.exit(1);
    if (quirks.has('menu-after-paste')) void ask(view, channels, MODEL_MENU);
    if (quirks.has('dialog-after-paste')) agent.perform([{ dialog: quirks.get('dialog-after-paste') || 'true' }]);
  });

  if (quirks.has('grandchild')) startGrandchild(quirks.get('grandchild'));
  if (quirks.has('suggestion')) view.suggestion = quirks.get('suggestion') || 'run the tests';
  if (quirks.has('late-raw')) {
    view.draw();
    await sleep(Number(quirks.get('late-raw')));
  }
  keyboard.start();
  if (!quirks.has('no-status')) process.stdout.write('\x1b]7501;?\x07');
  if (quirks.has('trust')) channels.report('blocked', 'trust this folder');
  const firstRun = (quirks.has('trust') && TRUST_DIALOG) || (quirks.has('unseen-dialog') && UNSEEN_DIALOG);
  if (firstRun && (await ask(view, channels, firstRun)) !== 1) process.exit(1);
  await channels.fire('SessionStart', { source: options.resume ? 'resume' : 'startup' });
  if (quirks.has('menu')) void ask(view, channels, MODEL_MENU);
  view.draw();
  channels.report('idle');
  if (options.prompt) agent.submit(options.prompt);
  await channels.reportUsage();
}

/** A process in a session of its own, which no hang-up reaches. */
function startGrandchild(pidFile: string | undefined): void {
  const child = spawn('sleep', ['3600'], { detached: true, stdio: 'ignore' });
  child.unref();
  if (pidFile) appendFileSync(pidFile, `${child.pid}\n`);
}

main().catch((error: Error) => {
  console.error(`stand-in: ${error.message}`);
  process.exit(1);
});
