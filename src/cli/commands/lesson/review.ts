import { relative } from 'node:path';
import { createInterface } from 'node:readline/promises';
import type { Command } from 'commander';
import { isInAgentsPane } from '../../../common/environment.ts';
import { UsageError, UserError } from '../../../common/errors.ts';
import { firstLine, plural } from '../../../common/text.ts';
import { type Draft, draftText, saveDraft, waitingDrafts } from '../../../lessons/draft-store.ts';
import { acceptDraft } from '../../../lessons/proposal.ts';
import type { Workspace } from '../../../lessons/workspace.ts';
import { print, printJson } from '../../helpers.ts';
import { catalogOf, workspaceOf } from './shared.ts';

export async function run(command: Command): Promise<void> {
  if (isInAgentsPane()) throw new UserError("only the person reviews drafts, and this is an agent's pane");
  const { accept, reject, all, json } = command.opts<Partial<Record<'accept' | 'reject' | 'all' | 'json', boolean>>>();
  const workspace = workspaceOf(command);
  const waiting = waitingDrafts(workspace.root);
  const drafts = command.args.length > 0 ? [...new Set(command.args.map((id) => findDraft(waiting, id)))] : waiting;
  if (accept || reject) {
    if (drafts.length === 0) throw new UserError('no draft is waiting');
    if (drafts.length > 1 && command.args.length === 0 && !all)
      throw new UsageError(`${plural(drafts.length, 'draft')} are waiting; name some, or add --all`);
    const results = drafts.map((draft) => decide(workspace, draft, Boolean(accept)));
    return json ? printJson(results) : print(results.map(resultLine).join('\n'));
  }
  if (json) printJson(drafts);
  else if (drafts.length === 0) print('No draft is waiting.');
  else if (process.stdin.isTTY && process.stdout.isTTY) await askAbout(workspace, drafts);
  else print([...drafts.map(shown), 'Decide with `kickmux lesson review ID --accept` or `--reject`.'].join('\n\n'));
}

interface Decided extends Pick<Draft, 'id' | 'title' | 'state'> {
  path?: string;
}

function decide(workspace: Workspace, draft: Draft, accept: boolean): Decided {
  const { root } = workspace;
  const { id, title } = draft;
  if (accept)
    return { id, title, state: 'accepted', path: relative(root, acceptDraft(root, catalogOf(workspace, true), draft)) };
  saveDraft(root, { ...draft, state: 'rejected' });
  return { id, title, state: 'rejected' };
}

function resultLine({ title, path }: Decided): string {
  return path ? `Accepted "${title}" as ${path}.` : `Rejected "${title}".`;
}

async function askAbout(workspace: Workspace, drafts: Draft[]): Promise<void> {
  using terminal = createInterface({ input: process.stdin, output: process.stdout });
  for (const draft of drafts) {
    print(`${shown(draft)}\n`);
    // Ctrl+C and Ctrl+D end the review.
    const answer = await terminal
      .question('[a]ccept, [r]eject, or Enter to leave it for later: ')
      .catch(() => undefined);
    if (answer === undefined) return;
    const choice = /^\s*(a(?:ccept)?|r(?:eject)?)\s*$/i.exec(answer)?.[1];
    print(`${choice ? resultLine(decide(workspace, draft, /^a/i.test(choice))) : 'Left for later.'}\n`);
  }
}

function shown(draft: Draft): string {
  return `Draft ${draft.id}${draft.agent ? `, from ${draft.agent}` : ''}: ${draft.title}\n${draftText(draft)}`;
}

function findDraft(drafts: Draft[], wanted: string): Draft {
  const [draft, other] = drafts.filter(({ id, name }) => [id, `lesson-${id}`, name].includes(wanted));
  if (draft && !other) return draft;
  throw new UserError(
    `${draft ? 'several drafts are' : 'no waiting draft is'} "${firstLine(wanted)}"; \`kickmux lesson review\` lists them`,
  );
}
