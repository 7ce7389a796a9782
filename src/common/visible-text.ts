/** Controls, and characters that take no room or look like a plain space. */
const UNSEEN = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Z}\p{Cs}\p{Default_Ignorable_Code_Point}]/gu;

/** Text with nothing hidden in it. Where `plainText` drops an escape sequence with all that it encloses, this spells it. */
export function visibleText(text: string): string {
  return text.replace(UNSEEN, (character) => `\\u{${character.codePointAt(0)?.toString(16)}}`);
}
