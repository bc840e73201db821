/** Who sends an email, and by which way. */
import { readMailbox, type Mailbox } from '../base/email.ts';
import { InputError } from '../base/errors.ts';
import { listOf, suggest } from '../base/words.ts';

type Connections = Readonly<Record<string, { type: string; from?: unknown }>>;

export interface MailRoute {
  from?: string;
  /** The name of an SMTP connection. */
  connection?: string;
}

/** What a spec knows of an `email()` callback. */
export interface MailUse extends MailRoute {
  toOwner?: boolean;
}

/** A message of plain text, and perhaps the same as HTML. */
export interface Mail extends MailRoute {
  to: string[];
  subject: string;
  text: string;
  html?: string;
}

/** The connection that is named, or else the config's only one for SMTP. */
export function smtpConnectionOf({ connection }: MailRoute, connections: Connections): string | undefined {
  const names = Object.keys(connections).filter((name) => connections[name]?.type === 'smtp');
  if (connection !== undefined && !names.includes(connection))
    throw new InputError(
      `The config has no connection "${connection}" of the type "smtp". ${suggest(connection, names)}`,
    );
  if (connection === undefined && names.length > 1)
    throw new InputError(
      `The config has several SMTP connections: ${listOf(names)}. Choose one with "connection".`,
    );
  return connection ?? names[0];
}

export function senderOf(route: MailRoute, connections: Connections): Mailbox {
  const name = smtpConnectionOf(route, connections);
  const from = route.from ?? (name === undefined ? undefined : connections[name]?.from);
  const sender = typeof from === 'string' ? readMailbox(from) : undefined;
  if (sender) return sender;
  throw new InputError(
    name === undefined
      ? `It has no sender, and the config has no SMTP connection. Add one, such as { type: 'smtp', host, from }. For SES on AWS alone, give "from" to email().`
      : `It has no sender. Give an address as "from", to email() or to the connection "${name}".`,
  );
}
