/** Airflow's Variables and Connections, once Airflow has found none in its environment variables. */
import type { ConnectionSpec } from '../../core/graph/settings.ts';
import type { Setting } from './facts.ts';

/** Each resolves to nothing if there is none of that name. */
export interface SettingSources {
  variable(name: string): Promise<string | undefined>;
  connectionIfAny(name: string): Promise<string | undefined>;
  secretIfAny(name: string): Promise<string | undefined>;
  secret(name: string): Promise<string>;
}

/** A Variable's text, or a Connection as a URI or as JSON. */
export async function readSetting(
  { type, name }: Setting,
  sources: SettingSources,
): Promise<string | undefined> {
  // On a stack a secret's name is part of a path, which takes few other characters.
  const inSecret = async (prefix: string): Promise<string | undefined> =>
    /^[\w.-]+$/.test(name) ? sources.secretIfAny(prefix + name.toUpperCase()) : undefined;
  if (type === 'GetVariable') return (await sources.variable(name)) ?? inSecret('AIRFLOW_VAR_');
  const configured = await sources.connectionIfAny(name);
  if (configured === undefined) return inSecret('AIRFLOW_CONN_');
  const {
    type: conn_type,
    host,
    port,
    user,
    schema,
    secret,
    ...extra
  } = JSON.parse(configured) as ConnectionSpec;
  const password = secret === undefined ? undefined : await sources.secret(secret);
  return JSON.stringify({ conn_type, host, port, login: user, schema, password, extra });
}

/** The reply to Airflow's message for a setting. */
export function replyWith({ type, name }: Setting, text: string | undefined): object {
  if (text === undefined)
    return {
      type: 'ErrorResponse',
      error: type === 'GetVariable' ? 'VARIABLE_NOT_FOUND' : 'CONNECTION_NOT_FOUND',
    };
  return type === 'GetVariable'
    ? { type: 'VariableResult', key: name, value: text }
    : { type: 'ConnectionText', name, text };
}

const SENSITIVE =
  /access_token|api_?key|authorization|passphrase|passw(or)?d|private_key|secret|token|keyfile_dict|service_account/i;

/** The texts that Airflow would hide in a log: those that it names no key for, and those under a key such as "password". */
export function textsToMask(value: unknown, name: string | null): string[] {
  if (typeof value === 'string') return name === null || SENSITIVE.test(name) ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((inner) => textsToMask(inner, name));
  return Object.entries(value ?? {}).flatMap(([key, inner]) => textsToMask(inner, key));
}
