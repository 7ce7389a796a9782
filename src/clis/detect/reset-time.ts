import { casual } from 'chrono-node';
import { DAY, MINUTE } from '../../common/duration.ts';

const LEAD_IN = /\b(?:resets?|try again|retry(?:ing)?|available again|continu\w+ automatically)\b(.{1,120})/i;
const EPOCH = /\|(\d{10})\b/;
const ZONE_NAME = /\(([A-Za-z_]+(?:\/[\w+-]+){1,2})\)/;
const MONTH_AND_DAY = /(?<= )(\d\d)-(\d\d)(?= \d\d:)/;
/** A banner that names the minute just gone means that minute, not the same time tomorrow. */
const JUST_PASSED = 5 * MINUTE;

/** When a usage limit ends, from a CLI's own words. A time with no zone is read in `localZone`. */
export function parseResetTime(banner: string, now: number, localZone?: string): number | undefined {
  const text = banner.slice(0, 2000).replace(/[\s│]+/g, ' ');
  const epoch = EPOCH.exec(text)?.[1];
  const phrase = LEAD_IN.exec(text)?.[1] ?? '';
  const at = epoch ? Number(epoch) * 1000 : parsePhrase(phrase, now, ZONE_NAME.exec(phrase)?.[1] ?? localZone);
  return at !== undefined && at > now - DAY && at < now + 40 * DAY ? at : undefined;
}

function parsePhrase(phrase: string, now: number, zone: string | undefined): number | undefined {
  const relative = /^ (in|after) /i.test(phrase);
  const offset = offsetMinutes(zone, now);
  const reference = { instant: new Date(relative ? now : now - JUST_PASSED), timezone: offset };
  const words = phrase
    .replace(ZONE_NAME, '')
    .replace(/(\d)([dhm])(?=\d)/g, '$1$2 ')
    .replace(MONTH_AND_DAY, '$1/$2');
  const start = casual.parse(words, reference, { forwardDate: true })[0]?.start;
  if (!start) return undefined;
  const at = start.date().getTime();
  if (relative || start.isCertain('timezoneOffset')) return at;
  // The clocks may change between now and then.
  return at + (offset - offsetMinutes(zone, at)) * MINUTE;
}

function offsetMinutes(timeZone: string | undefined, at: number): number {
  try {
    const zone = timeZone ?? Temporal.Now.timeZoneId();
    return Temporal.Instant.fromEpochMilliseconds(at).toZonedDateTimeISO(zone).offsetNanoseconds / 1e6 / MINUTE;
  } catch {
    return -new Date(at).getTimezoneOffset();
  }
}
