import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { plural } from '../../common/text.ts';
import type { Channels } from './channels.ts';
import { ask, askBesideHooks, MODEL_MENU, permissionDialog, questionDialog, type ScriptedQuestion } from './dialogs.ts';
import type { HookDecision } from './hooks.ts';
import type { Quirks } from './options.ts';
import type { Script, Step } from './script.ts';
import { runShell } from './shell.ts';
import type { StandInView } from './view.ts';

const DEFAULT_ANSWER: Step[] = [{ say: 'OK' }];
const LONGEST_TIMER = 2 ** 31 - 1;

interface ToolCall {
  tool_name: string;
  tool_input: object;
  tool_use_id: string;
}

interface Parts {
  view: StandInView;
  channels: Channels;
  script: Script;
  quirks: Quirks;
}

/** Takes prompts in order, and plays the script's steps for each as one turn. */
export class ScriptedAgent {
  private readonly parts: Parts;
  private queue: Promise<void> = Promise.resolve();
  private turn: AbortController = new AbortController();
  private lastReply: string = '';
  private failure: { error: string; text: string } | undefined;

  constructor(parts: Parts) {
    this.parts = parts;
  }

  submit(text: string): void {
    const { view, channels, script, quirks } = this.parts;
    view.add('prompt', text);
    if (text === '/exit') process.exit(0);
    else if (text === '/model') void ask(view, channels, MODEL_MENU);
    else if (text === '/clear') this.queue = this.queue.then(() => channels.clear());
    else if (text === '/compact') this.queue = this.queue.then(() => channels.compact('manual'));
    else if (text.startsWith('!')) this.perform([{ run: text.slice(1) }]);
    else {
      this.startTurn(async () => {
        if (quirks.has('late-receipt')) await sleep(Number(quirks.get('late-receipt')));
        const context = await channels.fire('UserPromptSubmit', { prompt: text, prompt_id: randomUUID() });
        return script.stepsFor(`${text}\n${context}`) ?? DEFAULT_ANSWER;
      });
    }
  }

  /** A turn that no prompt started. */
  perform(steps: Step[]): void {
    this.startTurn(async () => steps);
  }

  interrupt(): void {
    this.turn.abort();
  }

  private startTurn(plan: () => Promise<Step[]>): void {
    const { view, channels } = this.parts;
    this.queue = this.queue.then(async () => {
      this.turn = new AbortController();
      this.failure = undefined;
      channels.report('working');
      view.setWorking(true);
      await this.play(await plan());
      await this.endTurn();
    });
  }

  private async endTurn(): Promise<void> {
    const { view, channels, script } = this.parts;
    const { failure } = this;
    if (failure) {
      channels.conversation.addAssistant({ type: 'text', text: failure.text }, true);
      view.add('error', failure.text);
      await channels.fire('StopFailure', { error: failure.error, last_assistant_message: failure.text });
    } else if (this.turn.signal.aborted) {
      // As in Claude Code, no hook follows Esc.
      view.add('output', 'Interrupted');
    } else {
      const tasks = Array.from({ length: view.shells }, () => ({ type: 'shell', status: 'running' }));
      const objection = await channels.fire('Stop', {
        last_assistant_message: this.lastReply,
        background_tasks: tasks,
      });
      if (objection) return this.play(script.stepsFor(objection) ?? DEFAULT_ANSWER).then(() => this.endTurn());
    }
    view.setWorking(false);
    if (failure) channels.report('error', failure.text);
    else if (view.shells) channels.report('working', `${plural(view.shells, 'shell')} still running`);
    else channels.report(this.turn.signal.aborted ? 'idle' : 'done');
  }

  private async play(steps: Step[]): Promise<void> {
    for (const step of steps) if (!this.turn.signal.aborted) await this.take(step);
  }

  private async take(step: Step): Promise<void> {
    const { view, channels } = this.parts;
    const { signal } = this.turn;
    if ('say' in step) {
      this.lastReply = step.say;
      channels.conversation.addAssistant({ type: 'text', text: step.say });
      view.add('reply', step.say);
    } else if ('think' in step || 'hang' in step) {
      await sleep('think' in step ? step.think : LONGEST_TIMER, undefined, { signal }).catch(() => {});
    } else if ('context' in step || 'cost' in step) {
      if ('cost' in step) channels.cost = step.cost;
      else channels.conversation.fillTo(step.context);
      await channels.reportUsage();
    } else if ('limit' in step || 'error' in step) {
      this.failure =
        'limit' in step ? { error: 'rate_limit', text: step.limit } : { error: 'server_error', text: step.error };
      this.turn.abort();
    } else if ('repeat' in step) {
      for (let round = 0; round < step.repeat && !signal.aborted; round++) await this.play(step.steps);
    } else if ('run' in step) await this.useTool(step.run, 'run');
    else if ('dialog' in step) await this.useTool(step.dialog, 'dialog');
    else if ('question' in step) await this.askQuestion(step.question, step.choices);
    else if ('background' in step) await this.useTool(step.background, 'background');
    else if ('compact' in step) await channels.compact('auto');
    else process.exit(step.exit);
  }

  private async useTool(command: string, how: 'run' | 'dialog' | 'background'): Promise<void> {
    const { view, channels, script } = this.parts;
    const id = `toolu_${randomUUID()}`;
    const input = { command, run_in_background: how === 'background' || undefined };
    const call = { tool_name: 'Bash', tool_input: input, tool_use_id: id };
    channels.conversation.addAssistant({ type: 'tool_use', id, name: 'Bash', input });
    const refusal = await channels.refusal(call);
    view.add('tool', command);
    if (refusal) return this.hearResult(call, refusal);
    if (how === 'dialog' && !(await this.permitted(command, call))) return;
    const { stdout, stderr, code } = await (how === 'background'
      ? this.startBackground(command)
      : runShell(command, '', this.turn.signal));
    if (this.turn.signal.aborted) return;
    const output = stdout + stderr;
    channels.conversation.addUser([{ type: 'tool_result', tool_use_id: id, content: output, is_error: code !== 0 }]);
    if (output) view.add('output', output);
    const after = await (code === 0
      ? channels.fire('PostToolUse', { ...call, tool_response: { stdout, stderr, interrupted: false } })
      : channels.fire('PostToolUseFailure', { ...call, error: `Exit code ${code}\n${output}` }));
    if (after) await this.play(script.stepsFor(after) ?? []);
  }

  private async permitted(command: string, call: ToolCall): Promise<boolean> {
    const answer = await this.askFor(call, permissionDialog(command), `approve Bash: ${command}`);
    if (answer === 0 || (typeof answer !== 'number' && answer.behavior === 'allow')) return true;
    if (typeof answer === 'number') this.interrupt();
    else await this.hearResult(call, answer.message ?? '');
    return false;
  }

  private async askQuestion(question: string, choices: string[]): Promise<void> {
    const input = { questions: [{ question, options: choices.map((label) => ({ label })) }] };
    const call = { tool_name: 'AskUserQuestion', tool_input: input, tool_use_id: `toolu_${randomUUID()}` };
    const answer = await this.askFor(call, questionDialog(question, choices), question);
    const words =
      typeof answer === 'number' ? choices[answer] : (answer.message ?? answer.updatedInput?.answers?.[question]);
    if (words === undefined) this.interrupt();
    else await this.hearResult(call, words);
  }

  private async askFor(call: ToolCall, question: ScriptedQuestion, report: string): Promise<number | HookDecision> {
    const { view, channels } = this.parts;
    const answer = askBesideHooks(view, channels, question, call);
    channels.report('blocked', report);
    return answer.finally(() => channels.report('working'));
  }

  /** The turn goes on, with these words as the call's result. */
  private async hearResult({ tool_use_id: id }: ToolCall, words: string): Promise<void> {
    const { view, channels, script } = this.parts;
    channels.conversation.addUser([{ type: 'tool_result', tool_use_id: id, content: words }]);
    channels.conversation.log('hook', words);
    view.add('output', words);
    await this.play(script.stepsFor(words) ?? []);
  }

  private startBackground(command: string): { stdout: string; stderr: string; code: number } {
    const { view } = this.parts;
    view.shells++;
    void runShell(command).then(() => {
      view.shells--;
      this.submit(`<task-notification>Background command finished: ${command}</task-notification>`);
    });
    return { stdout: 'Running in the background', stderr: '', code: 0 };
  }
}
