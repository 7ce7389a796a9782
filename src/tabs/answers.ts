import { join } from 'node:path';
import { EXCHANGE } from '../common/exchange.ts';
import { placeRecord } from '../store/records.ts';
import type { Question } from './store.ts';

const ANSWERS = 'answers';

export function answerPath(root: string, { id }: Question): string {
  return join(root, EXCHANGE, ANSWERS, `${id}.md`);
}

/** Returns the path of the file. */
export function saveAnswer(root: string, question: Question, text: string): string {
  return placeRecord(root, ANSWERS, `${question.id}.md`, text.endsWith('\n') ? text : `${text}\n`);
}
