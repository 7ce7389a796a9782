import type { Cure } from '../activity.ts';

export interface Remedy {
  cure: Cure;
  /** No request can succeed, so the agent is `limited` and not in `error`. */
  outOfQuota?: true;
}

/** What CLIs and their APIs say, by what cures it. The first row that matches decides. */
const REMEDIES: (Remedy & { wordings: RegExp[] })[] = [
  {
    cure: 'new-context',
    wordings: [
      /(prompt|input|conversation|request) (is )?too (long|large)(?! for .* per min)/,
      /context[ _](limit|length|window|size)[ _\w]{0,20}(reached|exceeded|full)|exceeds? .{0,30}context (limit|length|window|size)/,
      /contextoverflowerror|maximum context length|out of room in the model|input token count .{0,30}exceeds|prompt token count .{0,30}exceeds/,
      // A history that the API refuses is refused again with every request.
      /tool_use.{0,80}without .{0,20}tool_result|tool use concurrency|no tool (output|call) found for/,
      /number of function response parts|invalid .?signature.? in .?thinking|invalid_encrypted_content/,
    ],
  },
  // Such an error may also carry the code of spent credit.
  { cure: 'wait', outOfQuota: true, wordings: [/quota will reset/] },
  {
    cure: 'person',
    outOfQuota: true,
    wordings: [
      /(?<![\d.,:])402(?![\d,]|\.\d)|out of .{0,20}credits|spending limit for this session|free tier has been discontinued/,
      /credit balance|insufficient[ _](quota|credits|balance)|spend(ing)? cap|payment required/,
    ],
  },
  {
    cure: 'wait',
    outOfQuota: true,
    wordings: [
      /hit your .{0,30}limit|usage[ _]limit|out of .{0,20}usage|(hour|daily|weekly|session) limit reached/,
      /exhausted your (capacity|daily quota)|quota (exceeded|exhausted)|exceeded your current quota/,
      /free usage exceeded|(reached|exceeded) your .{0,20}(rate limit|quota)|user_\w+_rate_limited|your limit to reset/,
    ],
  },
  {
    cure: 'person',
    wordings: [
      /(?<![\d.,:])40[13](?![\d,]|\.\d)|unauthori[sz]ed|unauthenticated|authentication[ _](failed|error)|permission_denied/,
      /(invalid|incorrect) (x-)?api[ -]key|api key (not valid|expired)|token (has )?(expired|been revoked)/,
      /\/login|not logged in|(sign|log) in again|refresh your login|organization .{0,30}disabled/,
      /issue with the selected model|model_not_found|model .{0,60}(does not exist|(was )?not found)/,
    ],
  },
  {
    cure: 'retry',
    wordings: [
      /(?<![\d.,:])(408|429|5\d\d)(?![\d,]|\.\d)|overloaded|rate[ _-]limit|high demand|unavailable|server[ _]error/,
      /timed? ?out|connection (error|refused|reset)|unable to connect|fetch failed|stream disconnected|econn|enotfound/,
    ],
  },
];

/** Undefined for an error that is not known. */
export function remedyFor(errorText: string): Remedy | undefined {
  const text = errorText
    .slice(0, 1000)
    .replace(/[\s│┃]+/g, ' ')
    .toLowerCase();
  const { cure, outOfQuota } = REMEDIES.find(({ wordings }) => wordings.some((wording) => wording.test(text))) ?? {};
  return cure && { cure, outOfQuota };
}
