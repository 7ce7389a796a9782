import { appendFileSync, existsSync, globSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { EXCHANGE, placeFile, WORKTREES } from '../common/exchange.ts';
import { parseJsonLines } from '../common/json-lines.ts';
import { projectStateFolder, readClaim } from '../common/project-state.ts';
import { readBytes } from '../common/text-file.ts';

/** Where the project was before, for as long as the saved state still says so. */
const FORMER_ROOTS = 'former-roots.jsonl';

/** If the state folder's claim names another place, this notes it, and leads each worktree to its repository again. */
export function noteMove(root: string): void {
  const state = projectStateFolder(root);
  const former = readClaim(state)?.root;
  if (former === undefined || former === root) return;
  appendFileSync(join(state, FORMER_ROOTS), `${JSON.stringify({ former })}\n`, { mode: 0o600 });
  for (const cwd of [state, join(root, EXCHANGE)]) {
    for (const entry of globSync(`${WORKTREES}/*/.git`, { cwd, withFileTypes: true })) {
      if (!entry.isFile()) continue;
      const file = join(entry.parentPath, entry.name);
      const pointer = readBytes(file, { maxBytes: 64 * 1024, refuseLinks: true }).toString();
      const prefix = `gitdir: ${former}/`;
      if (pointer.startsWith(prefix)) placeFile(file, `gitdir: ${root}/${pointer.slice(prefix.length)}`);
    }
  }
}

/** Brings the paths in the saved state to where the project is now. Only the state's owner may, before it reads any. */
export function followMove(root: string): void {
  const state = projectStateFolder(root);
  const list = join(state, FORMER_ROOTS);
  if (!existsSync(list)) return;
  const formers = parseJsonLines<{ former: string }>(readFileSync(list, 'utf8')).map(({ former }) => former);
  const isBelow = (folder: string, path: string): boolean => `${path}/`.startsWith(`${folder}/`);
  const moved = (_: string, value: unknown): unknown => {
    if (typeof value !== 'string' || isBelow(state, value)) return value;
    // The project may have moved into its old place, or out of a folder that it has replaced: the nearest root counts.
    const [nearest] = [root, ...formers].filter((folder) => isBelow(folder, value)).sort((a, b) => b.length - a.length);
    return nearest === undefined ? value : root + value.slice(nearest.length);
  };
  const exclude = [WORKTREES, 'records', 'runs', 'launch'];
  for (const name of globSync('**/*.json', { cwd: state, exclude })) {
    try {
      placeFile(join(state, name), JSON.stringify(JSON.parse(readFileSync(join(state, name), 'utf8'), moved)));
    } catch {
      // Whoever reads a damaged file sets it aside.
    }
  }
  rmSync(list);
}
