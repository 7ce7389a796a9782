import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { findDuplicate } from '../../src/skills/duplicates.ts';
import { evidenceFault } from '../../src/skills/evidence.ts';
import { generalityFault } from '../../src/skills/generality.ts';
import { parseProposal } from '../../src/skills/proposal.ts';
import { PROPOSAL, proposalText } from '../support/skills.ts';

describe('a proposal', () => {
  const { Title: title, Tactic: body, Why: why, When: apply, Evidence: evidence } = PROPOSAL;

  test.each([
    proposalText(),
    `\ntitle: ${title}\n\nWHY: ${why}\nbody:\n${body}\napply: ${apply}\nevidence: ${evidence}`,
    `### [2026-01-02] ${title}\n\n${body}\n\n**Why:** ${why}\n**How to apply**: ${apply}\n- **Evidence:** ${evidence}`,
  ])('is read in the forms that models write: %#', (text) => {
    expect(parseProposal(text)).toEqual({ title, body, why, apply, evidence });
  });

  test('is one tactic', () => {
    expect(() => parseProposal(proposalText().repeat(2))).toThrow('"Title:" is given twice');
  });

  test('keeps any words', () => {
    const words = fc.string({ unit: 'grapheme' }).map((text) => `x${text.replace(/\s/g, ' ')}x`);
    fc.assert(
      fc.property(words, words, (Title, Why) => {
        expect(parseProposal(proposalText({ Title, Why }))).toEqual({ title: Title, body, why: Why, apply, evidence });
      }),
      { seed: 4 },
    );
  });
});

describe('generalizable', () => {
  const fault = (fields: Record<string, string | undefined>) => generalityFault(parseProposal(proposalText(fields)));

  test.each([
    ['Delete the stale import on line 214 first.', 'a line number'],
    ['The bound in Main.lean:88 needs a cast.', 'a line number'],
    ['Look at parser.ts#L40 for the pattern.', 'a line number'],
    ['先删除第 42 行的导入再编译。', 'a line number'],
    ['Copy the fixture from /home/dev/proj/data first.', 'a one-off path'],
    ['Read the log in /tmp/build-output before retrying.', 'a one-off path'],
    ['Open C:\\work\\proj\\a.txt and fix it.', 'a one-off path'],
    ['Patch src/billing/invoice.ts before the rest.', 'a one-off path'],
    ['Revert to commit 3fa9c1e when it breaks.', 'a hash'],
    ['Resume job 123e4567-e89b-12d3-a456-426614174000 by hand.', 'a hash'],
    ['Use the workaround from PR #4512 here.', 'an issue number'],
    ['Export OPENAI_API_KEY=sk-made-up-xyz-0123 before the run.', 'a key or a password'],
  ])('refuses: %s', (Tactic, what) => {
    expect(fault({ Tactic })).toContain(`"Tactic:" has ${what}`);
  });

  test.each([
    'Run `lake exe cache get` before the first build.',
    'Check package.json and tsconfig.json for the module type.',
    'Send noise to /dev/null and start scripts with /usr/bin/env.',
    'Set npm_config_prefer_offline and pass token=$GITHUB_TOKEN to it.',
    'Keep scratch files in /tmp and out of the repository.',
    'Raise maxHeartbeats to 4000000 only for one declaration.',
    'Prefer ed25519 keys and sha256 sums; the facade is defaced.',
    'Probe localhost:8080 or example.com:443 before the tests.',
    'Read .github/workflows/ci.yml to see what CI runs.',
    'Keep the command line 80 characters wide, and read/write/execute bits as they are.',
    'Look for the shebang on line 1 of the script.',
    'See https://docs.python.org/3/library/re.html for the flags.',
    '先把目标转换到整数，再用 ring 完成。',
  ])('passes: %s', (Tactic) => {
    expect(fault({ Tactic })).toBeUndefined();
  });

  test('needs a reason and an occasion of their own', () => {
    expect(fault({ Why: undefined })).toBe('"Why:" is missing; say why it works');
    expect(fault({ When: 'always' })).toBe('"When:" is too short; say when it applies');
    expect(fault({ When: PROPOSAL.Why })).toContain('something of their own');
  });
});

describe('duplicate', () => {
  const known = [
    ['Cast to integers before subtracting', 'Move the goal to the integers with zify, then finish with ring.'],
    ['Run the failing test alone first', 'Run only the failing test file before running the whole suite.'],
    ['Fetch the cache before building', 'Run lake exe cache get after every toolchain update.'],
    ['Use omega for linear arithmetic', 'Try omega on linear goals over naturals and integers.'],
    ['减法之前先转换到整数', '用 zify 把目标转换到整数，然后用 ring 完成证明。'],
  ].map(([title = '', text = '']) => ({ title, text, date: undefined, start: 0, end: 0 }));
  const twin = (title: string, text: string) => findDuplicate({ title, text }, known)?.title;

  // Model-labelled pairs.
  test.each([
    ['CAST to integers, before subtracting!', 'Other words altogether.', 0],
    ['Before subtraction, cast to integer', 'Use zify to move goals to integers and finish by ring.', 0],
    ['Go through zify', 'Move the goal to the integers with zify, then finish with ring.', 0],
    ['Run just the failing test first', 'Before the whole suite, run the one test file that fails.', 1],
    ['Isolate the failing test', 'Run the failing test by itself before you run the full suite.', 1],
    ['Get the cache before a build', 'After updating the toolchain, run lake exe cache get.', 2],
    ['Linear arithmetic: try omega', 'omega closes linear goals on integers and naturals.', 3],
    ['做减法前先转换到整数', '先用 zify 把目标转换到整数，再用 ring 完成。', 4],
  ])('refuses: %s', (title, text, index) => {
    expect(twin(title, text)).toBe(known[index]?.title);
  });

  test.each([
    ['Cast to rationals before dividing', 'Move the goal to the rationals with qify, then clear denominators.'],
    ['Use nlinarith for nonlinear arithmetic', 'Try nlinarith with square hints on goals over the reals.'],
    ['Run the linter before committing', 'Run the linter on changed files before every commit.'],
    ['Rerun a flaky test under load', 'Run the test fifty times while the machine is busy.'],
    ['Delete the cache after a crash', 'A crashed build leaves broken files; remove the build folder.'],
    ['除法之前先消去分母', '用 field_simp 消去分母，再化简两边。'],
  ])('passes: %s', (title, text) => {
    expect(twin(title, text)).toBeUndefined();
  });
});

describe('verified', () => {
  const session =
    '$ lake build Main\n\x1b[32mBuild\x1b[0m completed   successfully. 10 warnings remain\nC:\\new\\tool said "all done" 编译成功了';
  const asTranscript = (text: string) => `${JSON.stringify({ message: { content: [{ text }] } })}\n`;
  const forms = (text: string) => [text, asTranscript(text), asTranscript(JSON.stringify({ command: text }))];

  test.each([
    'Build completed successfully',
    '"lake build Main"',
    'I ran `lake build Main` and it printed "Build completed successfully".',
    'lake build Main -> Build completed',
    '```\n$ lake build Main\nBuild completed successfully.\n```',
    'C:\\new\\tool said "all done"',
    '编译成功了',
  ])('finds: %s', (evidence) => {
    for (const witness of forms(session)) expect(evidenceFault(evidence, witness)).toBeUndefined();
  });

  test.each([
    ['', 'is missing'],
    ['lake', 'too short'],
    ['0 warnings remain', 'not in this session'],
    ['It worked when I tried it', 'not in this session'],
    ['`lake build Main` printed `0 goals remain`', 'not in this session'],
  ])('refuses: %s', (evidence, reason) => {
    expect(evidenceFault(evidence, session)).toContain(reason);
  });

  test.each([
    `kickmux skill learn lean - <<'EOF'\n${proposalText({ Evidence: 'first line\nall 99 proofs pass' })}EOF`,
    `kickmux skill learn - <<"END"\n${proposalText({ Why: 'all 99 proofs pass' })}END\n`,
    `cat > t <<'EOF'\n${proposalText({ Evidence: '\nall 99 proofs pass' })}EOF\nkickmux skill learn - < t`,
    `printf 'Title: a b\\nEvidence: all 99 proofs pass' | kickmux skill learn -`,
  ])('a proposal is no evidence for itself: %#', (call) => {
    for (const witness of forms(`${call}\n${session}`)) {
      expect(evidenceFault('all 99 proofs pass', witness)).toContain('not in this session');
      expect(evidenceFault('Build completed successfully', witness)).toBeUndefined();
    }
  });
});
