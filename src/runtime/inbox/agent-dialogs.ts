import { isAtRest } from '../../clis/activity.ts';
import { shownDialog } from '../../clis/detect/shown-dialog.ts';
import { adapterOf } from '../../clis/launch.ts';
import type { AgentSession } from '../../clis/session.ts';
import { firstLine } from '../../common/text.ts';
import { wordsFor } from '../../core/dialogs/answer.ts';
import type { OpenDialog, Sight } from '../../core/dialogs/watch.ts';
import type { EventDetails } from '../../protocol/events.ts';
import type { AgentRunner } from '../agent/runner.ts';
import { DialogDesk } from './dialog-desk.ts';

/** Redaction must see a secret whole, and no secret is longer than this. */
const REDACTED_LENGTH = 8000;

/** Connects a launch to a desk of its own, and tells the agent's core which dialog is open. */
export function watchDialogs(runner: AgentRunner, session: AgentSession): DialogDesk {
  let openedAt: number | undefined;
  const desk: DialogDesk = new DialogDesk({
    hooks: adapterOf(session.profile)?.dialogs,
    look: () => (session.midFrame ? undefined : sightOf(session)),
    press: (key) => session.terminal.writeIfUnchanged(key),
    changed(open) {
      if (open && open.since !== openedAt) runner.record('dialog.opened', dialogDetails(runner, desk.idOf(open), open));
      openedAt = open?.since;
      const dialog = open && {
        id: desk.idOf(open),
        kind: open.kind,
        summary: summaryOf(runner, open),
        touched: open.touched,
      };
      runner.dispatch({ type: 'dialogChanged', dialog });
    },
  });
  session.holdHook = (payload, dropped) => desk.takeHook(payload, dropped);
  session.on('look', ({ state }) => {
    if (state === 'blocked' || !desk.isIdle) desk.review();
  });
  session.on('activity', ({ type }) => {
    if (type === 'tool-result') desk.toolFinished();
  });
  session.on('exit', () => desk.end());
  return desk;
}

/** Carries out `declineAfter`. If the person has got there first, their answer stands. */
export async function declineDialog(runner: AgentRunner, id: string, reason: string): Promise<void> {
  const answer = { type: 'decline' } as const;
  const answered = await runner.launch?.dialogs.answer(id, answer).catch(() => undefined);
  if (!answered) return;
  const { dialog, byKey } = answered;
  runner.record('dialog.declined', {
    ...dialogDetails(runner, id, dialog),
    tool: dialog.tool,
    rule: dialog.rule,
    reason,
  });
  if (byKey) runner.dispatch({ type: 'nudged', text: wordsFor(dialog, answer) });
}

export function dialogDetails(runner: AgentRunner, id: string, dialog: OpenDialog): EventDetails {
  return { request: id, dialog: dialog.kind, summary: summaryOf(runner, dialog) };
}

function summaryOf({ services }: AgentRunner, { title }: OpenDialog): string {
  return firstLine(services.journal.redactor.redact(title.slice(0, REDACTED_LENGTH)), 200);
}

function sightOf(session: AgentSession): Sight {
  const { state, limitDialog } = session.look();
  const { terminal, profile } = session;
  const blocked = state === 'blocked' && !limitDialog;
  return {
    state: blocked ? 'blocked' : isAtRest(state) ? 'at rest' : 'busy',
    shown: blocked ? shownDialog(profile, terminal.screen().lines) : undefined,
    strokes: { version: terminal.keys.strokes, lastAt: terminal.pressedAt },
    expectsHook: session.feed?.hooked === true && adapterOf(profile)?.dialogs?.reply !== undefined,
    lastOutputAt: terminal.lastOutputAt,
  };
}
