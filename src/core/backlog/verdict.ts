// Reviewers are asked for "approved" or "changes: ...", and often use words of their own.

const OPENING = /^\W*(?:changes?(?: requested| needed| required)?|request(?:ed|ing)? changes)\s*[:.,–—-]\s*/i;
const APPROVAL = /^\W*(?:(?:verdict|review)\W+)?(?:i )?(?:approved?|lgtm|no (?:changes|issues|problems))\b/i;
const DOUBT =
  /\b(?:changes?(?=\s*(?:[:.,–—-]|$))|request\w*|required?|reject\w*|declin\w+|den(?:y|ied)|disapprov\w+|block\w*|need(?:s|ed)?|must|should|please|fix|fail\w*|missing|wrong|broken|incomplete|incorrect|bugs?|no|not|cannot)\b|n['’]t\b/i;

/** What a reviewer wants changed, from the words of its `kickmux done`. Nothing, if the work may land. */
export function objectionIn(verdict: string): string | undefined {
  const words = verdict.replaceAll('_', ' ');
  return APPROVAL.test(words) || !DOUBT.test(words) ? undefined : verdict.replace(OPENING, '');
}
