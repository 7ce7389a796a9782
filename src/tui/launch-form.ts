import { errorMessage } from '../common/errors.ts';
import type { Params } from '../protocol/peer.ts';
import { CANCEL, cycled, edited, type Typed } from './editing.ts';
import type { Session } from './session.ts';
import { type Dialog, isSwitch, LAUNCH_FIELDS, withStatus } from './store.ts';

export function openLaunchForm({ store }: Session): void {
  const values = { command: '', prompt: '', name: '', cwd: '', check: '' };
  const switches = { worktree: false, automode: false };
  store.setState({ dialog: { type: 'launch', field: 'command', values, switches, error: '', sending: false } });
}

/** Starts an agent, and gives it the focus unless `wanted` says that the person has moved on. */
export async function launch({ store, peer }: Session, params: Params<'add'>, wanted: () => boolean): Promise<void> {
  const { name } = await peer.call('add', { ...params, env: process.env });
  const status = await peer.call('status', null);
  if (wanted()) store.setState((state) => ({ ...withStatus({ ...state, focused: name }, status), dialog: undefined }));
}

export function launchKey(session: Session, form: Dialog & { type: 'launch' }, key: Typed): Dialog | undefined {
  const { field, values, switches } = form;
  if (CANCEL.includes(key.name)) return undefined;
  if (form.sending) return form;
  if (key.name === 'Tab' || key.name === 'Down') return { ...form, field: cycled(LAUNCH_FIELDS, field, 1) };
  if (key.name === 'BackTab' || key.name === 'Up') return { ...form, field: cycled(LAUNCH_FIELDS, field, -1) };
  if (key.name !== 'Enter') {
    if (isSwitch(field))
      return { ...form, switches: { ...switches, [field]: switches[field] !== (key.name === 'Space') } };
    return { ...form, values: { ...values, [field]: edited(values[field], key) }, error: '' };
  }
  if (!values.command.trim()) return { ...form, field: 'command', error: 'Type the command to run.' };
  const sending = { ...form, sending: true };
  const { store } = session;
  const [name, cwd, prompt, check] = [values.name, values.cwd, values.prompt, values.check].map(
    (value) => value.trim() || undefined,
  );
  const stillOpen = (): boolean => store.getState().dialog === sending;
  launch(session, { command: values.command, name, cwd, prompt, check, ...switches }, stillOpen).catch(
    (error) => stillOpen() && store.setState({ dialog: { ...form, error: errorMessage(error) } }),
  );
  return sending;
}
