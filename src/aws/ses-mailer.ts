import type { Mailbox } from '../core/base/email.ts';
import { InputError } from '../core/base/errors.ts';
import { senderOf } from '../core/graph/mail.ts';
import type { Settings } from '../core/graph/settings.ts';
import type { Mailer } from '../engine/ports/mailer.ts';
import { clientOptions, isNamed } from './client-options.ts';

/** SES takes only ASCII here, so a name is written as an encoded word (RFC 2047). */
function headerOf({ name, address }: Mailbox): string {
  return name ? `=?UTF-8?B?${Buffer.from(name).toString('base64')}?= <${address}>` : address;
}

/** Sends by SES whatever names no connection. */
export function sesMailer({ connections }: Settings): Mailer {
  return async (mail, bySmtp) => {
    if (mail.connection !== undefined) return bySmtp();
    const sender = senderOf(mail, connections);
    const { SendEmailCommand, SESv2Client } = await import('@aws-sdk/client-sesv2');
    const client = new SESv2Client(clientOptions());
    const content = (Data: string): { Data: string; Charset: string } => ({ Data, Charset: 'UTF-8' });
    try {
      await client.send(
        new SendEmailCommand({
          FromEmailAddress: headerOf(sender),
          Destination: { ToAddresses: mail.to },
          Content: {
            Simple: {
              Subject: content(mail.subject),
              Body: { Text: content(mail.text), ...(mail.html && { Html: content(mail.html) }) },
            },
          },
        }),
      );
    } catch (error) {
      if (!isNamed(error, 'AccessDeniedException')) throw error;
      throw new InputError(
        `The stack may not send as ${sender.address}. It gets that right for each email() that stands directly in an "on". For any other, grant it ses:SendEmail.`,
      );
    } finally {
      client.destroy();
    }
  };
}
