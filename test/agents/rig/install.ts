import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

/** The versions that the profiles were written against. */
export const PINNED = {
  '@anthropic-ai/claude-code': '2.1.358',
  '@openai/codex': '0.177.4',
  '@google/gemini-cli': '0.72.0',
  'opencode-ai': '1.19.5',
  '@github/copilot': '1.0.102',
  '@qwen-code/qwen-code': '0.35.1',
  '@earendil-works/pi-coding-agent': '1.12.0',
};

/** Returns a folder whose node_modules holds the pinned CLIs, installing them if it lacks any. */
export function installClis() {
  const folder = resolve(
    process.env.KICKMUX_TEST_CLIS ?? fileURLToPath(new URL('../../../.cache/clis', import.meta.url)),
  );
  const installed = ([name, version]: [string, string]) => {
    const manifest = join(folder, 'node_modules', name, 'package.json');
    return existsSync(manifest) && JSON.parse(readFileSync(manifest, 'utf8')).version === version;
  };
  const pins = Object.entries(PINNED);
  if (!pins.every(installed)) {
    const flags = ['--prefix', folder, '--ignore-scripts', '--save-exact', '--no-audit', '--no-fund'];
    execFileSync('npm', ['install', ...flags, ...pins.map((pin) => pin.join('@'))], { stdio: 'inherit' });
  }
  return folder;
}
