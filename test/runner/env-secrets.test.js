import { expect, test } from 'vitest';
import { envSecrets } from '../../src/local/env-secrets.ts';
import { createProject } from '../support/project.js';

const secretIn = (text) => envSecrets(createProject({ '.env': text }).path('.')).get('vendor-key');

test.each([
  ['a byte-order mark and CRLF', '\uFEFFVENDOR_KEY=pä55\r\nOTHER=1\r\n'],
  ['export and quotes', 'export VENDOR_KEY="pä55"'],
  ['spaces and a comment', '# keys\n\n  VENDOR_KEY = pä55  # the new one\n'],
  ["the secret's own name", 'vendor-key=pä55'],
])('.env may have %s', async (_what, text) => {
  expect(await secretIn(text)).toBe('pä55');
});

test('an empty value is no secret', async () => {
  await expect(secretIn('VENDOR_KEY=\n')).rejects.toThrow('Set VENDOR_KEY in the environment or in .env');
});

test.each(['utf16le', 'latin1'])('a .env in %s is refused by name, and not misread', async (encoding) => {
  const text = `${encoding === 'utf16le' ? '\uFEFF' : ''}VENDOR_KEY=pä55\n`;
  await expect(secretIn(Buffer.from(text, encoding))).rejects.toThrow('.env is not UTF-8');
});
