/** What Airflow's `send_email` is given, sent as any email of ours is. */
import { readAddresses } from '../../core/base/email.ts';
import { InputError } from '../../core/base/errors.ts';
import type { Mail } from '../../core/graph/mail.ts';
import type { Services } from '../sandbox.ts';

export interface AirflowMail {
  to: string;
  subject: string;
  html: string;
  files: string[];
  cc: unknown;
  bcc: unknown;
  from_email: string | null;
  dryrun: boolean;
}

export async function sendEmail(services: Services, given: AirflowMail): Promise<void> {
  const { to, subject, html, files, cc, bcc, from_email, dryrun } = given;
  if (files.length > 0 || cc || bcc)
    throw new InputError(
      "Millrace's email takes no files, cc or bcc. Set [smtp] smtp_host, and Airflow sends it itself.",
    );
  const addresses = readAddresses(to);
  if (!addresses) throw new InputError(`"${to}" is not a list of email addresses.`);
  const text = html.replace(/<br\s*\/?>/gi, '\n').replace(/<[^<>]*>/g, '');
  const mail: Mail = { to: addresses, subject, text, html, from: from_email ?? undefined };
  if (!dryrun) await services.sendMail(JSON.stringify(mail));
}
