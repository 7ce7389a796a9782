// Each step takes an agent's file one version on. It names only the keys that it changes.

interface Version1 {
  active?: boolean;
  retired?: boolean;
  exit?: { code: number; reason: string; byPerson: boolean; checkFailed: boolean } | null;
  checkId?: string;
  task?: string;
  cost?: number | null;
  mark?: { kind: string; reason: string } | null;
  spent?: { since: number; wakeups: number; asks: number; cost: number };
  context?: { startedAt: number; handoff?: { text: string } };
  rules?: Record<string, Record<string, unknown>>;
  outbox?: { messages: { kind: string; text: string; summary?: string }[]; sources: string[] };
}

/** Version 2 has one `lifecycle`, all of the person's words, and work that is known by its content. */
function toVersion2(older: Version1): unknown {
  const { active = true, retired, exit, checkId, task, cost, mark, spent, rules = {}, outbox, ...kept } = older;
  const ended = exit && {
    phase: retired ? 'retired' : 'exited',
    exit: { ...exit, finished: exit.code === 0 && !exit.byPerson },
  };
  const { handoff, kick, limit, revive, recheck: _recheck, handoffStorm: _handoffStorm, ...otherRules } = rules;
  const request = handoff?.request ? { spent: { cost: spent?.cost ?? 0, tokens: 0 }, ...handoff.request } : null;
  // The file does not say when it was saved, and this is the last time that it knows the agent to have been running.
  const lastSeen = Math.max(older.context?.startedAt ?? 0, spent?.since ?? 0);
  // Fingerprints of the work tree cannot be compared with its content.
  const unseen = (rule: object | undefined): object | undefined => rule && { ...rule, seen: null };
  return {
    ...kept,
    savedAt: lastSeen,
    lifecycle: active ? (ended ?? { phase: 'running' }) : { phase: 'closed' },
    instructions: task === undefined ? [] : [{ text: task, isTask: true }],
    check: checkId && { phase: 'due', id: checkId, claim: 'the check was interrupted' },
    mark: mark && { ...mark, at: lastSeen },
    usage: { cost: cost ?? undefined },
    spent: spent && { ...spent, time: lastSeen - spent.since },
    rules: {
      ...otherRules,
      handoff: { request },
      kick: kick && { ...unseen(kick), kicked: null },
      limit: unseen(limit),
      revive: unseen(revive),
    },
    messages: outbox?.messages.map((message) => ({
      ...message,
      summary: (message.summary ?? message.text).split('\n', 1)[0]?.slice(0, 80),
      remembered: message.text === task,
    })),
    sources: outbox?.sources,
  };
}

export const AGENT_MIGRATIONS: readonly ((older: never) => unknown)[] = [toVersion2];
