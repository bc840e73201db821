import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createMasker } from '../../src/runner/masker.ts';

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

test('each line of a key is masked on its own', () => {
  expect(maskerOf('{\nfirst-line\nsecond-line\n}').text('{ second-line }')).toBe('{ *** }');
});

test('an output stays JSON, with its keys and numbers masked too', () => {
  const masked = maskerOf('token', '123456').json('{"token":["a token",123456,7]}');
  expect(JSON.parse(masked)).toEqual({ '***': ['a ***', '***', 7] });
});
