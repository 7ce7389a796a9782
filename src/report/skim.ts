// Parsing takes most of a report's time, so these pick the journal's lines by their text. They may give more than matters.

/** An agent's state, with whose it is in the first group, or another event that says how things stand. */
const SCENE =
  /"type":"(?:agent\.state","agent":"([^"]*"(?:,"run":"\w*")?)|agent\.(?!said")|server\.|task\.|commits\.|check\.passed)/g;
/** The start of a line of the kinds that are the bulk of a journal, and tell the report nothing. */
const ROUTINE = /\{"at":".{24}","type":"(?:message\.(?:queued|held)|kick\.(?:scheduled|skipped))"/y;

/** What matters of the time before the report. Of the states in a row, that is each agent's last. */
export function sceneLines(text: string): string[] {
  const places: number[] = [];
  const states = new Map<string, number>();
  for (let found = SCENE.exec(text); found; found = SCENE.exec(text)) {
    if (found[1] === undefined) {
      places.push(...states.values(), found.index);
      states.clear();
    } else states.set(found[1], found.index);
  }
  return [...places, ...states.values()].map((at) =>
    text.slice(text.lastIndexOf('\n', at) + 1, text.indexOf('\n', at)),
  );
}

/** What matters of the report's own period. The lines are not collected, as the garbage collector would copy them all. */
export function forEachTellingLine(text: string, take: (line: string) => void): void {
  for (let start = 0, end = text.indexOf('\n'); end >= 0; start = end + 1, end = text.indexOf('\n', start)) {
    ROUTINE.lastIndex = start;
    if (!ROUTINE.test(text)) take(text.slice(start, end));
  }
}
