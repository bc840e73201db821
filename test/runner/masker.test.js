import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createMasker } from '../../src/runner/masking/masker.ts';

function maskerOf(...secrets) {
  const masker = createMasker();
  for (const secret of secrets) masker.add(secret);
  return masker;
}

test('a stream is masked alike wherever its chunks are cut', () => {
  const textOf = (minLength) => fc.string({ unit: fc.constantFrom('a', 'b', '.'), minLength, maxLength: 6 });
  fc.assert(
    fc.property(
      fc.array(textOf(2), { minLength: 1, maxLength: 3 }),
      fc.array(textOf(0)),
      (secrets, chunks) => {
        const masker = maskerOf(...secrets);
        let [shown, held] = ['', ''];
        for (const chunk of chunks) {
          const [safe, rest] = masker.split(held + chunk);
          [shown, held] = [shown + safe, rest];
        }
        expect(shown + masker.text(held)).toBe(masker.text(chunks.join('')));
      },
    ),
    { seed: 1, numRuns: 2000 },
  );
});

test.each([
  ['as it is', 'pä ss"word'],
  ['in JSON', 'pä ss\\"word'],
  ["in Python's JSON", 'p\\u00e4 ss\\"word'],
  ['in a URL', 'p%C3%A4%20ss%22word'],
  ['in a form', 'p%C3%A4+ss%22word'],
  ['in base64', 'cMOkIHNzIndvcmQ='],
])('a secret is masked %s', (_how, printed) => {
  expect(maskerOf('pä ss"word').text(`<${printed}>`)).toBe('<***>');
});

test.each([
  ['after a user name', 'abcdefghij', btoa('me:abcdefghij!'), 'bWU6***iE='],
  ['after one more letter', 'abcdefghij', btoa('you:abcdefghij\n'), 'eW91Om***oK'],
  ['after two more', 'abcdefghij', btoa('they:abcdefghij'), 'dGhleTp***'],
  ['broken into lines', 'abc'.repeat(22), btoa('abc'.repeat(22)).replace(/.{76}/, '$&\n'), '***\n***'],
])('a secret is masked in base64 %s', (_how, secret, printed, shown) => {
  expect(maskerOf(secret).text(printed)).toBe(shown);
});

test.each([
  ['{"engine":"postgresql","db":{"Password":"hunter2-x"}}', 'postgresql hunter2-x', 'postgresql ***'],
  ['postgres://loader:hunter%402@db/warehouse', 'hunter@2 at db/warehouse', '*** at db/warehouse'],
  [
    'https://host/services/T1/B2/abcdef?sig=hunter2-x&v=20240101',
    '/services/T1/B2/abcdef hunter2-x 20240101',
    '*** *** 20240101',
  ],
  ['https://host/v1/prices', '/v1/prices', '/v1/prices'],
])('of %s, the secret parts are masked on their own, and no other', (secret, printed, shown) => {
  expect(maskerOf(secret).text(printed)).toBe(shown);
});

test('each line of a key is masked on its own', () => {
  expect(maskerOf('{\nfirst-line\nsecond-line\n}').text('{ second-line }')).toBe('{ *** }');
});

test('an output stays JSON, with its keys and numbers masked too', () => {
  const masked = maskerOf('token', '123456').json('{"token":["a token",123456,7]}');
  expect(JSON.parse(masked)).toEqual({ '***': ['a ***', '***', 7] });
});
