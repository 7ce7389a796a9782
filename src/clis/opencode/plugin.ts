import type { Client, Hooks } from './plugin-api.ts';
import { Reporter } from './reporter.ts';
import { type Grants, withGrants, withoutFreeRide } from './rules.ts';

// OpenCode loads this file, built by itself, and calls everything that it exports as a plugin.

export async function kickmux({ client }: { client: Client }, options: { grants: Grants }): Promise<Partial<Hooks>> {
  if (!process.env.KICKMUX_HOOK_PORT) return {};
  const reporter = new Reporter(client);
  void reporter.call('Loaded', undefined);
  let grantsCommands = false;

  const hooks: Hooks = {
    async config(config): Promise<void> {
      reporter.reserve = config.compaction?.reserved;
      for (const holder of [config, ...Object.values(config.agent ?? {})]) {
        if (!holder) continue;
        const given = holder.permission ?? {};
        holder.permission = withGrants(given, options.grants, holder === config ? { external_directory: 'ask' } : {});
        grantsCommands ||= holder.permission.bash !== given.bash;
      }
    },

    event: async ({ event }) => reporter.take(event),

    // A copy of OpenCode that the agent starts inherits this plugin, and must not speak for the agent.
    async 'shell.env'(_input, { env }): Promise<void> {
      env.KICKMUX_HOOK_PORT = '';
    },

    async 'chat.message'(_input, { message, parts }): Promise<void> {
      const prompt = parts.flatMap((part) => (part.synthetic ? [] : (part.text ?? []))).join('\n');
      const { text } = await reporter.prompt(message, prompt);
      const last = parts.at(-1);
      if (!text || !last) return;
      const { id, sessionID, messageID } = last;
      // Parts are ordered by their ids.
      parts.push({ id: `${id}k`, sessionID, messageID, type: 'text', text, synthetic: true });
    },

    async 'chat.params'({ sessionID, agent, model, message }): Promise<void> {
      // Titles and summaries come from other agents, with other models.
      if (agent === message.agent) reporter.useModel(sessionID, model);
    },

    async 'tool.execute.before'({ tool, sessionID }, { args }): Promise<void> {
      const { refusal } = await reporter.call('PreToolUse', sessionID, { tool_name: tool, tool_input: args });
      if (refusal) throw new Error(refusal);
      if (grantsCommands && tool === 'bash' && args.command) args.command = withoutFreeRide(args.command);
    },

    async 'tool.execute.after'({ tool, sessionID, args }, result): Promise<void> {
      // An MCP tool's result has another shape, to which no text is added.
      const plain = typeof result?.output === 'string';
      const fields = { tool_name: tool, tool_input: args, tool_response: plain ? result.output : result, plain };
      const { text } = await reporter.call('PostToolUse', sessionID, fields);
      if (text && plain) result.output += `\n\n${text}`;
    },

    async 'experimental.text.complete'({ sessionID }, { text }): Promise<void> {
      void reporter.call('Reply', sessionID, { rows: [{ activities: [{ type: 'reply', text }] }] });
    },
  };
  return hooks;
}
