import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { simpleParser } from 'mailparser';
import { SMTPServer } from 'smtp-server';
import { expect, onTestFinished, test } from 'vitest';
import { email } from '../../src/index.ts';
import { sendBySmtp, testSmtp } from '../../src/runner/task/smtp.ts';
import { begin, daily, fail } from '../engine/helpers.js';
import { createProject } from '../support/project.js';

const PASSWORD = 'correct horse battery';
const pem = execFileSync(
  'openssl',
  'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout - -subj /CN=test -addext subjectAltName=IP:127.0.0.1'.split(
    ' ',
  ),
  { encoding: 'utf8', stdio: 'pipe' },
);
const [key, cert] = pem.match(/-----BEGIN[^]+?-----END.*\n/g);

async function startSmtp(options) {
  const [got, logins] = [[], []];
  const server = new SMTPServer({
    key,
    cert,
    disableReverseLookup: true,
    closeTimeout: 1,
    onAuth({ username, password }, { secure }, done) {
      logins.push({ secure });
      done(password === PASSWORD ? null : new Error('Wrong password'), { user: username });
    },
    onRcptTo: ({ address }, _, done) => done(address.startsWith('gone') ? new Error('No such user') : null),
    async onData(stream, { envelope }, done) {
      got.push({ ...(await simpleParser(stream)), envelope: envelope.rcptTo.map(({ address }) => address) });
      done();
    },
    ...options,
  }).on('error', () => undefined);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close());
  const { port } = server.server.address();
  const from = 'Équipe Data <alerts@example.com>';
  return {
    got,
    logins,
    connection: {
      type: 'smtp',
      host: '127.0.0.1',
      port,
      ca: cert,
      user: 'me',
      secret: 'SMTP_PASSWORD',
      from,
    },
  };
}

test("a run tests the connection, takes a conf and a note, and mails its failure to the DAG's owner", async () => {
  const { got, logins, connection } = await startSmtp();
  const project = createProject(
    {
      'millrace.config.ts': `export default ${JSON.stringify({ connections: { mail: connection } })};`,
      'dags/orders.ts': `import { dag, email } from 'millrace';
        import { z } from '${import.meta.resolve('zod').slice('file://'.length)}';
        const conf = z.object({ region: z.string().default('eu') });
        export default dag('données', { conf, owner: 'Ada <ada@example.com>; bo@example.com', on: { 'task.failed': email() } }, (d) => {
          const seen = d.shell('seen', 'echo "$MILLRACE_CONF" > "$MILLRACE_OUTPUT"');
          d.task('load', { after: [seen] }, () => { throw new Error('<b>Bad</b>\\r\\n.\\r\\nBcc: eve@example.com'); });
        });`,
    },
    { SMTP_PASSWORD: PASSWORD },
  );
  expect((await project.run('connections', 'test', 'mail')).code).toBe(0);
  expect(got).toEqual([]);
  const { value: run } = await project.json('run', '--id', 'x', '--note', 'A trial.');
  expect(run.tasks.seen.output).toEqual({ region: 'eu' });
  expect((await project.run('why', 'données', '--id', 'x')).stdout).toMatch(
    /Note from .+ \(run, .+\): A trial\./,
  );
  expect(got).toMatchObject([
    {
      envelope: ['ada@example.com', 'bo@example.com'],
      from: { value: [{ name: 'Équipe Data', address: 'alerts@example.com' }] },
      subject: 'Millrace: task.failed: données x load',
      text: expect.stringMatching(/<b>Bad<\/b>\s+\.\s+Bcc: eve@example.com/),
      html: false,
    },
  ]);
  expect(logins).toEqual([{ secure: true }, { secure: true }]);
});

test('a password goes only to a server that is trusted, and by TLS where that is required', async () => {
  const password = async () => PASSWORD;
  const [plain, implicit] = [
    await startSmtp({ disabledCommands: ['STARTTLS'] }),
    await startSmtp({ secure: true }),
  ];
  await expect(testSmtp({ ...plain.connection, tls: 'starttls' }, password)).rejects.toThrow('STARTTLS');
  const connection = { ...implicit.connection, tls: 'implicit' };
  await expect(testSmtp({ ...connection, ca: undefined }, password)).rejects.toThrow(/self.signed/);
  expect([...plain.logins, ...implicit.logins]).toEqual([]);
  await expect(testSmtp(connection, async () => 'wrong')).rejects.toThrow('Wrong password');
  const mail = { to: ['ada@example.com', 'gone@example.com'], subject: 'Hello', text: 'Hello' };
  await expect(sendBySmtp(mail, { connections: { connection } }, password)).rejects.toThrow(
    'refused gone@example.com',
  );
  expect(implicit.got).toMatchObject([{ envelope: ['ada@example.com'] }]);
});

test("a simulation sends nothing, and a callback of the config finds the DAG's owner", async () => {
  const { got, connection } = await startSmtp();
  const config = { connections: { connection }, on: { 'run.failed': email() } };
  const sim = await begin(
    daily({ owner: 'ada@example.com' }, (d) => void d.task('a', fail)),
    { config },
  );
  expect(await sim.emails()).toMatchObject([
    { to: ['ada@example.com'], subject: 'Millrace: run.failed: d 2024-01-01' },
  ]);
  expect(got).toEqual([]);
});

const to = 'ada@example.com';
const smtp = { type: 'smtp', host: 'smtp.example.com', from: 'alerts@example.com' };

test.each([
  [{}, { smtp }, 'the DAG has no "owner"'],
  [{ to: 'data team' }, { smtp }, '"to" must be from 1 to 50 email addresses'],
  [{ to: 'ada@example.com\r\nBcc: eve@example.com' }, { smtp }, '"to" must be'],
  [{ too: to }, { smtp }, 'Did you mean "to"?'],
  [{ to }, {}, 'It has no sender, and the config has no SMTP connection.'],
  [{ to }, { smtp: { ...smtp, from: undefined } }, 'It has no sender.'],
  [{ to, connection: 'smpt' }, { smtp }, 'Did you mean "smtp"?'],
  [{ to }, { smtp, other: smtp }, 'several SMTP connections'],
  [{ to }, { smtp: { ...smtp, user: 'me' } }, 'give both "user" and "secret"'],
  [{ to }, { smtp: { ...smtp, user: 'me', secret: 'S', tls: 'none' } }, 'never sent in the clear'],
])('email(%j) with the connections %j is a mistake', async (options, connections, message) => {
  const load = async () =>
    begin(daily({ on: { 'run.failed': email(options) } }), { config: { connections } });
  await expect(load()).rejects.toThrow(message);
});
