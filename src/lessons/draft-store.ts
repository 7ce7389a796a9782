import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { projectStateFolder } from '../common/project-state.ts';

/** A lesson that an agent has proposed. It is kept outside the work tree, where no agent reads or changes it. */
export interface Draft {
  id: string;
  name: string;
  title: string;
  /** The whole lesson file. */
  text: string;
  agent: string | null;
  at: number;
  /** The failure that it came from. */
  occasion?: string;
  /** The line of the failure that triggers it, and how it fared in a replay. */
  evidence: string;
  /**
   * An `unproven` draft waits for its check to pass. Decided drafts stay, so that they count towards the night's cap and a
   * rejected one does not come back.
   */
  state: 'unproven' | 'waiting' | 'accepted' | 'rejected';
}

export function draftFolder(root: string): string {
  return join(projectStateFolder(root), 'drafts');
}

/** Oldest first. */
export function readDrafts(root: string): Draft[] {
  const folder = draftFolder(root);
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith('.json')) : [];
  return names.flatMap((name) => readDraft(join(folder, name)) ?? []).sort((a, b) => a.at - b.at);
}

export function waitingDrafts(root: string): Draft[] {
  return readDrafts(root).filter(({ state }) => state === 'waiting');
}

/** All that the person needs to judge it. */
export function draftText({ evidence, text }: Draft): string {
  return `${evidence}\n\n${text.trimEnd()}`;
}

export function saveDraft(root: string, draft: Draft): void {
  const folder = draftFolder(root);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(join(folder, `${draft.id}.json`), JSON.stringify(draft));
}

export function removeDraft(root: string, { id }: Draft): void {
  rmSync(join(draftFolder(root), `${id}.json`), { force: true });
}

function readDraft(path: string): Draft | undefined {
  try {
    const draft: Draft = JSON.parse(readFileSync(path, 'utf8'));
    return [draft.id, draft.name, draft.title, draft.text].every((field) => typeof field === 'string')
      ? draft
      : undefined;
  } catch {
    return undefined;
  }
}
