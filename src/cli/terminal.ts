/** Results go to stdout. Progress, questions and errors go to stderr. */
import { createInterface } from 'node:readline/promises';
import { stripVTControlCharacters, styleText } from 'node:util';
import { InputError } from '../core/base/errors.ts';

export const exitCodes = { done: 0, failed: 1, badInput: 2, interrupted: 130 } as const;

/** A wider cell, such as a very long id, pushes its own row along and no other. */
const WIDEST_COLUMN = 80;
const WIDE_LETTER = /[\u2e80-\ua4cf\uac00-\ud7a3\uff01-\uff60\u{20000}-\u{3fffd}]/gu;

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

/** For a result that is printed bit by bit. It waits for a slow reader, so that the bits do not pile up. */
export function printPiece(text: string): Promise<void> {
  return new Promise((resolve) => process.stdout.write(text, () => resolve()));
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value));
}

export function tell(text: string): void {
  process.stderr.write(`${text}\n`);
}

const inColour = process.stdout.isTTY && process.stderr.isTTY && process.stdout.hasColors();

export function paint(style: Parameters<typeof styleText>[0], text: string): string {
  return inColour ? styleText(style, text) : text;
}

/** A task's own words, such as its error, made safe for one cell or line. */
export function oneLine(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

/** The columns that a text takes on a terminal: two for an East Asian letter, and none for a mark. */
function widthOf(text = ''): number {
  return stripVTControlCharacters(text)
    .replace(/\p{Mn}/gu, '')
    .replace(WIDE_LETTER, '  ').length;
}

export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const all = [header.map((title) => paint('dim', title)), ...rows];
  const widths = header.map((_, column) =>
    all.reduce(
      (most, row) => Math.max(most, widthOf(row[column]) > WIDEST_COLUMN ? 0 : widthOf(row[column])),
      0,
    ),
  );
  const line = (row: readonly string[]): string =>
    row
      .map((cell, column) => cell + ' '.repeat(Math.max((widths[column] ?? 0) - widthOf(cell), 0)))
      .join('  ')
      .trimEnd();
  return all.map(line).join('\n');
}

/** Shows a preview, and asks whether to go ahead with it. */
export async function agreed(preview: string): Promise<boolean> {
  if (!process.stdin.isTTY)
    throw new InputError(`${preview}\nThere is no terminal to ask on. Add --yes to go ahead.`);
  tell(preview);
  return /^y(es)?$/i.test(await ask('Go ahead? [y/N] '));
}

/** The answer is empty if the input ends first. */
export async function ask(question: string): Promise<string> {
  const prompt = createInterface({ input: process.stdin, output: process.stderr });
  const closed = new Promise<string>((resolve) =>
    prompt.once('close', () => {
      resolve('');
    }),
  );
  const answer = await Promise.race([prompt.question(question).catch(() => ''), closed]);
  prompt.close();
  return answer.trim();
}
