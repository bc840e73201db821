import type { CallbackLevel, MillraceEvent } from '../core/events.ts';

/** The id under which the config's own code is found, and that stands for no DAG in keys. */
export const NO_DAG = '';

/** Which of the user's code an errand runs. */
export type Call =
  | { kind: 'cancel'; job: string }
  | { kind: 'callback'; level: CallbackLevel; event: MillraceEvent }
  | { kind: 'connection'; name: string };
