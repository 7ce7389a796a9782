import { firstLine } from '../../common/text.ts';
import type { Screen } from '../../protocol/screen.ts';
import type { AgentState } from '../../protocol/status.ts';
import type { Cure } from '../activity.ts';
import type { Profile, Sign } from '../profile.ts';
import { type Composer, findBox, findPromptLine } from './composer.ts';
import { remedyFor } from './cures.ts';
import { findMatch, matches } from './pattern.ts';
import type { StatusReports } from './status-report.ts';

/** What hooks have told of the current turn. */
export interface TurnFacts {
  /** A prompt has gone in, and no other signal has caught up yet. */
  beginning?: boolean;
  /** The turn ended with this many background tasks still running. */
  background?: number;
  /** The turn is over, and this many of its subagents are still at work. */
  subagents?: number;
  /** The turn ended in this error. */
  failure?: string;
  /** The CLI has scheduled a prompt for itself. */
  scheduled?: boolean;
}

export interface Signals {
  screen: Screen;
  reports: StatusReports;
  turn: TurnFacts;
}

interface Reading {
  state: AgentState;
  signal: 'osc-7501' | 'hook' | 'title' | 'screen';
  reason: string;
  /** The text from the sign onwards, where a reset time may stand. */
  banner?: string;
  limitDialog?: true;
  cure?: Cure;
}

export interface Detection extends Reading {
  composer: Composer | undefined;
  selfResumes: boolean;
}

type Regions = Record<Sign['in'], string>;

const STATUS_LINES = 3;
/** An error's text may wrap this far. */
const ERROR_LINES = 4;
const AT_REST = ['idle', 'done', 'error'];

/** One state from all signals. Any sign of a dialog wins, and `idle` needs a composer on the screen. */
export function detect(profile: Profile, signals: Signals): Detection {
  const composer = findComposer(profile, signals);
  const regions = cutRegions(profile, signals, composer);
  const reading = decide(profile, signals, regions, composer);
  const nearby = `${regions.status}\n${regions.footer}\n${regions.report}`;
  const selfResumes = signals.turn.scheduled === true || matches(profile.selfResumes, nearby);
  return { ...reading, composer, selfResumes };
}

function findComposer(profile: Profile, { screen, reports }: Signals): Composer | undefined {
  // These CLIs draw a composer before they are ready to read from it.
  if (profile.adapter && !screen.bracketedPaste) return undefined;
  if (profile.composer) return findBox(screen, profile.composer);
  if (profile.ready) return findPromptLine(screen, profile.ready);
  const { y } = screen.cursor;
  return AT_REST.includes(reports.main?.state ?? '') ? { text: '', top: y, bottom: y } : undefined;
}

/** Signs are sought only where the CLI itself writes, so that a file or a reply that quotes one is not taken for it. */
function cutRegions(profile: Profile, { screen, reports, turn }: Signals, composer: Composer | undefined): Regions {
  const { lines, title } = screen;
  const above = composer ? lines.slice(0, composer.top).flatMap((line) => withoutScrollBar(line) || []) : [];
  const lastPrompt = above.findLastIndex((line) => matches(profile.composer?.prompt ?? profile.ready, line));
  return {
    title,
    overlay: composer ? '' : lines.join('\n'),
    footer: composer ? lines.slice(composer.bottom + 1).join('\n') : '',
    status: above.slice(-STATUS_LINES).join('\n'),
    reply: above.slice(lastPrompt + 1).join('\n'),
    report: [reports.main?.message, turn.failure].filter(Boolean).join('\n'),
  };
}

function withoutScrollBar(line: string): string {
  return / [┃│█]$/.test(line) && line.length > 20 ? line.slice(0, -1).trimEnd() : line;
}

/** What the CLI reports of an error goes before what it draws. */
function withCure(trouble: Reading, report: string): Reading {
  const { state, reason, banner = report } = trouble;
  const remedy = remedyFor(report) ?? remedyFor(banner.split('\n', ERROR_LINES).join('\n') || reason);
  if (state === 'limited' && (!remedy || remedy.cure === 'retry')) return { ...trouble, cure: 'wait' };
  return { ...trouble, banner, state: remedy?.outOfQuota ? 'limited' : 'error', cure: remedy?.cure };
}

function decide(
  profile: Profile,
  { reports, turn }: Signals,
  regions: Regions,
  composer: Composer | undefined,
): Reading {
  const reported = reports.main?.state ?? (turn.failure === undefined ? undefined : 'error');
  const sign = (state: Sign['state'], fits: (each: Sign) => boolean = () => true): Reading | undefined => {
    for (const each of profile.signs) {
      if (each.state !== state || !fits(each) || (each.reported ?? reported) !== reported) continue;
      const text = regions[each.in];
      const found = text && findMatch(each.match, text);
      if (!found) continue;
      const signal = each.in === 'title' ? 'title' : each.in === 'report' ? 'osc-7501' : 'screen';
      const reason = firstLine(text.slice(found.start, found.end), 200);
      return { state, signal, reason, banner: text.slice(found.start) };
    }
    return undefined;
  };
  const said = (state: AgentState, otherwise: string, message = reports.main?.message): Reading => ({
    state,
    signal: reports.main || reports.blocked ? 'osc-7501' : 'hook',
    reason: message || otherwise,
  });

  const limit = sign('limited', (each) => each.in === 'overlay');
  if (limit) return { ...limit, state: 'blocked', limitDialog: true };
  // A turn that failed for its login is reported as blocked, though no dialog is open and the next prompt may work.
  const { main, blocked } = reports;
  const loginFailed = composer && main?.kind === 'auth' && blocked === main && remedyFor(main.message);
  if (reports.blocked && !loginFailed) return said('blocked', 'a dialog is open', reports.blocked.message);
  const dialog = sign('blocked');
  if (dialog) return dialog;
  if (turn.beginning && !composer?.text) return { state: 'working', signal: 'hook', reason: 'a prompt went in' };
  if (loginFailed) return withCure(said('error', 'its login failed'), regions.report);
  // Where the CLI reports its own state, a working sign on the screen can only be a quotation or a stale frame.
  // A failure alone does not say that the turn is over, since the CLI may be trying again at once.
  const restsByReport = reports.main ? AT_REST.includes(reports.main.state) : reported && turn.scheduled;
  const busy = restsByReport ? undefined : sign('working');
  if (reported === 'working') {
    // The sign's own words would change with each second of its countdown.
    const pause = sign('limited', (each) => each.reported === 'working');
    if (pause) return { ...pause, reason: 'it waits to try a refused request again', cure: 'wait' };
    const background: Reading | undefined = turn.background
      ? { state: 'waiting', signal: 'hook', reason: 'its background work is still running' }
      : undefined;
    const resting = composer && !busy && (sign('waiting', (each) => each.in === 'report') ?? background);
    return resting || { state: 'working', signal: 'osc-7501', reason: 'a turn is running' };
  }
  if (busy) return { ...busy, reason: 'a turn is running' };
  if (!composer) {
    const described = profile.composer ?? profile.ready ?? reports.main;
    const reason = described
      ? 'no prompt is on the screen'
      : 'no prompt can be recognised; give the agent a ready: pattern';
    return { state: 'unknown', signal: 'screen', reason };
  }
  const failed = reported === 'error' ? said('error', turn.failure || 'the turn failed') : undefined;
  const trouble = sign('limited') ?? sign('error') ?? failed;
  if (trouble) return withCure(trouble, regions.report);
  if (turn.subagents) return { state: 'waiting', signal: 'hook', reason: 'its subagents are still at work' };
  return sign('waiting') ?? { state: 'idle', signal: reported ? 'osc-7501' : 'screen', reason: 'at its prompt' };
}
