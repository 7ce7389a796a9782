import { UsageError, UserError } from '../../common/errors.ts';
import { formatBytes, plainText } from '../../common/text.ts';
import { wordsFor } from '../../core/dialogs/answer.ts';
import { afterShowing, boundItem, GONE, type Shown } from '../../core/dialogs/binding.ts';
import type { Answer, InboxItem } from '../../protocol/inbox.ts';
import type { Params, Result } from '../../protocol/peer.ts';
import { MAX_MESSAGE_BYTES } from '../../protocol/requests.ts';
import type { AgentRunner } from '../agent/runner.ts';
import { agentNamed } from '../roster.ts';
import type { Services } from '../services.ts';
import { dialogDetails } from './agent-dialogs.ts';
import { PhoneLink } from './phone-link.ts';
import { inboxItems } from './sources.ts';

type Route = 'shell' | 'screen' | 'phone';

/** Shows the person what waits, and takes their answers, from a shell, the TUI or the phone. */
export class Inbox {
  readonly phone: PhoneLink;
  readonly #services: Services;
  #shown: Shown = new Map();

  constructor(services: Services) {
    this.#services = services;
    this.phone = new PhoneLink(services, {
      answer: async (id, answer) => (await this.answer({ id, answer }, 'phone')).text,
      send(agent, text) {
        return `${agentNamed(services, agent).accept({ type: 'personSent', text })} queued for ${agent}`;
      },
    });
  }

  /** An agent may look too, but sees no secrets and binds no answer. */
  async list({ agent, shown }: Params<'inbox'>, forAgent: boolean): Promise<InboxItem[]> {
    const services = this.#services;
    const only = agent === undefined ? undefined : agentNamed(services, agent).state.name;
    await Promise.all(services.agents.values().map(({ launch }) => launch?.dialogs.settled()));
    const items = inboxItems(services).filter((item) => only === undefined || item.agent === only);
    if (forAgent) return items.map((item) => ({ ...item, text: services.journal.redactor.redact(item.text) }));
    if (shown) this.#shown = afterShowing(this.#shown, items);
    return items;
  }

  async answer({ agent, id, answer }: Params<'answer'>, by: Route): Promise<Result<'answer'>> {
    const services = this.#services;
    const words = wordsOf(answer);
    const name = agent === undefined && id !== undefined ? undefined : agentNamed(services, agent).state.name;
    const item = boundItem(inboxItems(services), this.#shown, { agent: name, id, answer });
    const runner = agentNamed(services, item.agent ?? undefined);
    const result = { agent: runner.state.name, id: item.id };
    if (item.kind === 'blocked') {
      runner.accept({ type: 'personAnswered', text: words });
      return { ...result, text: `Answered for ${result.agent}: ${item.title}` };
    }
    const closed = await answerDialog(runner, item.id, answer, by);
    const verb =
      answer.type === 'allow' ? 'Allowed' : answer.type === 'reply' && item.kind === 'question' ? 'Answered' : 'Denied';
    const warning = closed ? '' : `\nIts dialog is still on the screen; see \`kickmux capture ${result.agent}\`.`;
    return { ...result, text: `${verb} for ${result.agent}: ${item.title}${warning}` };
  }
}

/** Gives whether the dialog has left the screen. */
async function answerDialog(runner: AgentRunner, id: string, answer: Answer, by: Route): Promise<boolean> {
  if (!runner.launch) throw new UserError(GONE);
  const { dialog, byKey, closes } = await runner.launch.dialogs.answer(id, answer);
  const reason = wordsOf(answer) || undefined;
  runner.record('dialog.answered', { ...dialogDetails(runner, id, dialog), answer: answer.type, by, reason });
  const text = answer.type === 'allow' ? undefined : wordsFor(dialog, answer);
  // On an open topic this may be a stranger, who must not be able to renew the agent's budgets.
  if (by === 'phone' && answer.type === 'deny') {
    if (byKey && text) runner.dispatch({ type: 'nudged', text });
  } else runner.dispatch({ type: 'dialogAnswered', message: byKey ? text : undefined, instruction: reason && text });
  return closes;
}

function wordsOf(answer: Answer): string {
  const words = (answer.type === 'reply' ? answer.text : answer.type === 'deny' && answer.reason) || '';
  if (answer.type === 'reply' && !plainText(words).trim()) throw new UsageError('the answer is empty');
  if (Buffer.byteLength(words) > MAX_MESSAGE_BYTES / 2)
    throw new UsageError(`the answer is over the limit of ${formatBytes(MAX_MESSAGE_BYTES / 2)}`);
  return words;
}
