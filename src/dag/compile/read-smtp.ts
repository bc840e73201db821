import { InputError } from '../../core/base/errors.ts';
import { isLoopback } from '../../core/base/loopback.ts';
import type { ConnectionSpec } from '../../core/graph/settings.ts';
import { oneOf, readOptions, wholeNumber } from './read-options.ts';
import { text } from './value-shapes.ts';

const smtpShape = {
  ...{ type: text, host: text, user: text, secret: text, from: text, ca: text },
  port: wholeNumber(1, 65_535),
  tls: oneOf(['starttls', 'implicit', 'none']),
};

export interface SmtpSettings {
  host: string;
  port: number;
  /** With none, STARTTLS is used if the server offers it. That is the default only on this machine. */
  tls?: 'starttls' | 'implicit' | 'none';
  /** The certificates to trust, as PEM. */
  ca?: string;
  login?: { user: string; secret: string };
}

/** Throws if the connection's settings are not those of an SMTP server. */
export function readSmtp(connection: ConnectionSpec): SmtpSettings {
  const mistakes: string[] = [];
  const given = readOptions(smtpShape, connection, (message) => mistakes.push(message));
  const { user, secret, ca, port = given.tls === 'implicit' ? 465 : 587 } = given;
  const host = given.host?.trim() ?? '';
  const tls = given.tls ?? (port === 465 ? 'implicit' : isLoopback(host) ? undefined : 'starttls');
  if (!/^[\w.-]+$/.test(host))
    mistakes.push('It needs a "host", such as "smtp.example.com", with any port in "port".');
  if ((user === undefined) !== (secret === undefined))
    mistakes.push(
      'To sign in, give both "user" and "secret", the name of the secret that holds the password.',
    );
  if (secret !== undefined && tls === 'none' && !isLoopback(host))
    mistakes.push('A password is never sent in the clear beyond this machine, so "tls" cannot be "none".');
  if (mistakes.length > 0) throw new InputError(mistakes.join(' '));
  return {
    host,
    port,
    tls,
    ca,
    login: user === undefined || secret === undefined ? undefined : { user, secret },
  };
}
