import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { scratch } from '../support/scratch.ts';

const CLEAN = 'agents:\n  main:\n    command: claude\n    automode: true\n';
const load = (text: string) => loadConfig(scratch({ 'kickmux.yaml': text }).path('kickmux.yaml'));

test.each([
  ['no-break spaces throughout', CLEAN.replaceAll(' ', '\u00a0'), /:2: .*no-break/],
  ['every other space', CLEAN.replaceAll('  ', '\u00a0 '), /:2: .*no-break/],
  ['one after a colon', CLEAN.replace(': true', ':\u00a0true'), /:4: .*no-break/],
  ['its code fence', `\`\`\`yaml\n${CLEAN}\`\`\`\n`, /:1: .*code fence/],
  ['only the closing fence', `${CLEAN}\`\`\`\n`, /:5: .*code fence/],
  ['a zero-width space', CLEAN.replace('command', '\u200bcommand'), /:3: .*zero-width/],
  ['a full-width colon', CLEAN.replace(': true', '：true'), /:4: .*full-width colon/],
])('a config that was pasted with %s is refused by line and cause', (_, text, message) => {
  expect(() => load(text)).toThrow(message);
});

test('a prompt may hold a fence and a no-break space, which are not blamed for another mistake', () => {
  const text = `${CLEAN}    prompt: |\n      \`\`\`\n      10\u00a0kg\n      \`\`\`\n`;
  expect(load(text).agents.main?.prompt).toBe('```\n10\u00a0kg\n```\n');
  expect(() => load(`${text}    automod: true\n`)).toThrow(/automod/);
});
