import type { DialogRequest, Ruling } from '../../core/dialogs/dialog.ts';
import { answerTo, type DialogHooks, listInputs, type Question, questionRequest } from '../dialog-hooks.ts';
import type { Reply } from './reporter.ts';

interface Payload {
  hook_event_name?: string;
  request: {
    id: string;
    permission: string;
    patterns: string[];
    metadata: { command?: string; filepath?: string; diff?: string };
    questions?: Question[];
  };
}

export const opencodeDialogs: DialogHooks = {
  read(payload: unknown): DialogRequest | undefined {
    const { hook_event_name: name, request } = payload as Payload;
    if (!name?.endsWith('.asked')) return undefined;
    const { permission: tool, patterns, metadata, questions } = request;
    if (questions) return questionRequest('question', questions);
    const rule = `permission.${tool}: ${JSON.stringify(Object.fromEntries(patterns.map((each) => [each, 'allow'])))}`;
    const edit = metadata.diff && `Edit ${metadata.filepath}\n${metadata.diff}`;
    const other = [`${tool} ${patterns.join(' ')}`, ...listInputs(metadata)].join('\n');
    return { kind: 'permission', tool, text: (tool === 'bash' ? metadata.command : edit) ?? other, rule };
  },

  reply(payload: unknown, ruling: Ruling): Reply {
    const { id, questions } = (payload as Payload).request;
    const words = ruling.type === 'deny' ? ruling.message : ruling.type === 'reply' ? ruling.text : undefined;
    // Dismissing a question would end the turn, so a refusal is given as its answer.
    if (questions)
      return {
        post: {
          url: `/question/${id}/reply`,
          body: { answers: questions.map(() => [answerTo(questions, words ?? '')]) },
        },
      };
    const body = ruling.type === 'allow' ? { reply: 'once' } : { reply: 'reject', message: words };
    return { post: { url: `/permission/${id}/reply`, body } };
  },
};
