import { distance } from 'fastest-levenshtein';

/** The candidate that `typed` most likely meant, if any is close. */
export function nearest(typed: string, candidates: Iterable<string>): string | undefined {
  const wanted = fold(typed);
  let best: string | undefined;
  let bestDistance = Math.max(2, Math.floor(wanted.length / 2.5)) + 1;
  for (const candidate of candidates) {
    const folded = fold(candidate);
    const extendsIt = wanted.length > 2 && (folded.startsWith(wanted) || folded.endsWith(`/${wanted}`));
    const apart = Math.min(distance(wanted, folded), extendsIt ? 2.5 : Infinity);
    if (apart < bestDistance) [best, bestDistance] = [candidate, apart];
  }
  return best;
}

function fold(word: string): string {
  return word.toLowerCase().replace(/[\s_-]/g, '');
}

/** A sentence that offers the nearest candidate, or else lists some. */
export function suggest(typed: string, candidates: readonly string[]): string {
  const match = nearest(typed, candidates);
  if (match !== undefined) return `Did you mean "${match}"?`;
  return candidates.length === 0 ? 'There is none yet.' : `Choose from ${listOf(candidates, 12)}.`;
}

/** `a, b, c and 7 more` */
export function listOf(items: readonly string[], most = 5): string {
  return someOf(items.slice(0, most), items.length);
}

/** The same, when only some of them are at hand. */
export function someOf(some: readonly string[], total: number): string {
  const more = total - some.length;
  return some.join(', ') + (more > 0 ? ` and ${withCommas(more)} more` : '');
}

/** `1,234`. The first use of `Intl` would add a tenth to the time of a short command. */
export function withCommas(whole: number): string {
  return String(whole).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function countOf(amount: number, noun: string, plural = `${noun}s`): string {
  return `${withCommas(amount)} ${amount === 1 ? noun : plural}`;
}

export function clip(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most - 1)}…` : text;
}

/** Text as a person meant it: one kind of dash and of space, and no stray spaces. */
export function tidy(text: string): string {
  return text
    .normalize('NFKC')
    .replace(/[\u2010-\u2015\u2212]/g, '-')
    .replace(/\p{Cf}/gu, '')
    .replace(/\s+/g, ' ')
    .trim();
}
