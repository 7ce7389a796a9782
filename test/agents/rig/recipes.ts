import { stringify } from 'smol-toml';

export const CLIS = ['claude', 'codex', 'gemini'] as const;
export type Cli = (typeof CLIS)[number];
/** These speak Chat Completions. */
export const CHAT_CLIS = ['opencode', 'copilot', 'qwen'] as const;
export const ALL_CLIS = [...CLIS, ...CHAT_CLIS];
export type AnyCli = (typeof ALL_CLIS)[number];
/** CI has no time to take all six through every test. KICKMUX_TEST_ALL=1 does. */
export const CHOSEN_CLIS: readonly AnyCli[] = process.env.KICKMUX_TEST_ALL ? ALL_CLIS : CLIS;
/** pi has no shipped profile: it is the manual's example of adding one. */
export type Program = AnyCli | 'pi';

const KEY = 'made-up-key-that-only-the-mock-sees';

export interface Place {
  url: string;
  /** Folders that the person has trusted. */
  trusted: string[];
  /** The person's own settings for the CLI. They replace the recipe's, key by key. */
  settings: object;
}

/** What takes a CLI from an empty home folder to its prompt, talking to the mock. File paths are relative to home. */
interface Recipe {
  command: string[];
  env: Record<string, string>;
  files: Record<string, string>;
}

const each = (folders: string[], value: unknown) => Object.fromEntries(folders.map((folder) => [folder, value]));

export const RECIPES: Record<Program, (place: Place) => Recipe> = {
  claude: ({ url, trusted, settings }) => ({
    command: ['claude', '--permission-mode', 'manual'],
    env: {
      ANTHROPIC_BASE_URL: url,
      ANTHROPIC_API_KEY: KEY,
      CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
      DISABLE_AUTOUPDATER: '1',
    },
    files: {
      '.claude.json': JSON.stringify({
        hasCompletedOnboarding: true,
        customApiKeyResponses: { approved: [KEY.slice(-20)] },
        projects: each(trusted, { hasTrustDialogAccepted: true }),
      }),
      '.claude/settings.json': JSON.stringify(settings),
    },
  }),
  codex: ({ url, trusted, settings }) => ({
    command: ['codex'],
    env: { MOCK_API_KEY: KEY },
    files: {
      '.codex/config.toml': stringify({
        model: 'mock-model',
        model_provider: 'mock',
        model_context_window: 200_000,
        approval_policy: 'on-request',
        sandbox_mode: 'workspace-write',
        check_for_update_on_startup: false,
        model_providers: { mock: { name: 'mock', base_url: `${url}/v1`, env_key: 'MOCK_API_KEY' } },
        analytics: { enabled: false },
        features: { plugins: false, apps: false, daemon_updates: false },
        projects: each(trusted, { trust_level: 'trusted' }),
        ...settings,
      }),
    },
  }),
  gemini: ({ url, trusted, settings }) => ({
    command: ['gemini'],
    env: { GOOGLE_GEMINI_BASE_URL: url, GEMINI_API_KEY: KEY },
    files: {
      '.gemini/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'gemini-api-key' } },
        model: { name: 'gemini-2.5-pro' },
        general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
        privacy: { usageStatisticsEnabled: false },
        ...settings,
      }),
      '.gemini/trustedFolders.json': JSON.stringify(each(trusted, 'TRUST_FOLDER')),
    },
  }),
  opencode: ({ url, settings }) => ({
    command: ['opencode'],
    // Without the last, it waits over a minute for a package that it installs beside any plugin.
    env: { OPENCODE_DISABLE_MODELS_FETCH: '1', OPENCODE_DISABLE_LSP_DOWNLOAD: '1', npm_config_offline: 'true' },
    files: {
      '.config/opencode/opencode.json': JSON.stringify({
        $schema: 'https://opencode.ai/config.json',
        model: 'mock/mock-model',
        autoupdate: false,
        enabled_providers: ['mock'],
        permission: { bash: { '*': 'ask', 'echo *': 'allow' }, edit: 'ask' },
        provider: {
          mock: {
            npm: '@ai-sdk/openai-compatible',
            options: { baseURL: `${url}/opencode/v1`, apiKey: KEY },
            models: { 'mock-model': { limit: { context: 200_000, output: 8000 }, cost: { input: 3, output: 15 } } },
          },
        },
        ...settings,
      }),
    },
  }),
  // It takes its permission rules as options, which `settings.flags` holds here.
  copilot: ({ url, trusted, settings }) => ({
    command: ['copilot', ...('flags' in settings ? (settings.flags as string[]) : [])],
    env: {
      // It unpacks itself there, once for all tests.
      COPILOT_PKG_CACHE_HOME: '/tmp/copilot-package',
      COPILOT_OFFLINE: 'true',
      COPILOT_AUTO_UPDATE: 'false',
      COPILOT_MODEL: 'mock-model',
      COPILOT_PROVIDER_BASE_URL: `${url}/copilot/v1`,
      COPILOT_PROVIDER_API_KEY: KEY,
      COPILOT_PROVIDER_MAX_PROMPT_TOKENS: '200000',
    },
    files: {
      '.copilot/config.json': JSON.stringify({ trustedFolders: trusted }),
      '.copilot/settings.json': JSON.stringify({ ...settings, flags: undefined }),
    },
  }),
  qwen: ({ url, trusted, settings }) => ({
    command: ['qwen', '--approval-mode', 'default'],
    env: { OPENAI_BASE_URL: `${url}/qwen/v1`, OPENAI_API_KEY: KEY, OPENAI_MODEL: 'mock-model' },
    files: {
      '.qwen/settings.json': JSON.stringify({
        security: { auth: { selectedType: 'openai' }, folderTrust: { enabled: true } },
        general: { enableAutoUpdate: false },
        privacy: { usageStatisticsEnabled: false },
        // Both make requests with the main agent's tools, which the mock would take for the agent's own.
        memory: { enableManagedAutoMemory: false },
        ui: { enableFollowupSuggestions: false },
        ...settings,
      }),
      '.qwen/trustedFolders.json': JSON.stringify(each(trusted, 'TRUST_FOLDER')),
    },
  }),
  pi: ({ url, settings }) => ({
    command: ['pi', '--offline', '--model', 'mock/mock-model'],
    env: {},
    files: {
      '.pi/agent/settings.json': JSON.stringify(settings),
      '.pi/agent/models.json': JSON.stringify({
        providers: {
          mock: {
            baseUrl: `${url}/pi/v1`,
            api: 'openai-completions',
            apiKey: KEY,
            models: [
              { id: 'mock-model', contextWindow: 200_000, cost: { input: 3, output: 15, cacheRead: 0, cacheWrite: 0 } },
            ],
          },
        },
      }),
    },
  }),
};

/** The settings of a person who lets the agent run any shell command. Codex's sandbox asks for none. */
export const ALLOW_SHELL: Record<AnyCli, object> = {
  claude: { permissions: { allow: ['Bash'] } },
  codex: {},
  gemini: { tools: { allowed: ['run_shell_command'] } },
  opencode: { permission: { bash: 'allow', edit: 'ask' } },
  copilot: { flags: ['--allow-tool=shell'] },
  qwen: { permissions: { allow: ['Bash'] } },
};
