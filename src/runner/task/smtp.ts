/** Email by SMTP. It is loaded only to send one, or to test such a connection. */
import { createTransport } from 'nodemailer';
import { InputError } from '../../core/base/errors.ts';
import { senderOf, smtpConnectionOf, type Mail } from '../../core/graph/mail.ts';
import type { ConnectionSpec, Settings } from '../../core/graph/settings.ts';
import { readSmtp } from '../../dag/compile/read-smtp.ts';

/** A server that stops answering is given up well within a callback's 30 seconds. */
const PATIENCE_MS = 10_000;

type ReadSecret = (name: string) => Promise<string>;

async function transportFor(
  connection: ConnectionSpec,
  secret: ReadSecret,
): Promise<ReturnType<typeof createTransport>> {
  const { host, port, tls, ca, login } = readSmtp(connection);
  return createTransport({
    host,
    port,
    secure: tls === 'implicit',
    requireTLS: tls === 'starttls',
    ignoreTLS: tls === 'none',
    tls: { ca },
    auth: login && { user: login.user, pass: (await secret(login.secret)).replace(/[\r\n]+$/, '') },
    forceAuth: login !== undefined,
    dnsTimeout: PATIENCE_MS,
    connectionTimeout: PATIENCE_MS,
    greetingTimeout: PATIENCE_MS,
    socketTimeout: PATIENCE_MS,
    disableFileAccess: true,
    disableUrlAccess: true,
  });
}

/** Connects and signs in, and sends nothing. */
export async function testSmtp(connection: ConnectionSpec, secret: ReadSecret): Promise<void> {
  await (await transportFor(connection, secret)).verify();
}

export async function sendBySmtp(mail: Mail, { connections }: Settings, secret: ReadSecret): Promise<void> {
  const connection = connections[smtpConnectionOf(mail, connections) ?? ''];
  if (!connection)
    throw new InputError(
      "Outside AWS, email needs a connection in the config, such as { type: 'smtp', host: 'smtp.example.com' }.",
    );
  const transport = await transportFor(connection, secret);
  const { rejected } = (await transport.sendMail({
    from: senderOf(mail, connections),
    to: mail.to.map((address) => ({ name: '', address })),
    subject: mail.subject,
    text: mail.text,
    html: mail.html,
    // It keeps out-of-office replies away.
    headers: { 'Auto-Submitted': 'auto-generated' },
  })) as { rejected: string[] };
  if (rejected.length > 0)
    throw new InputError(`The SMTP server refused ${rejected.join(', ')}. The others got the email.`);
}
