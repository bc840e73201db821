/** A run keeps a letter for each task. In a large one most lie in long stretches of the same, which are passed over whole. */
const BLOCK = 256;

/** Letters as they are, or one letter and how often it repeats. */
export type Stretches = (string | [letter: string, times: number])[];

const uniformBlocks = new Map<string, string>();

function isUniform(block: string, letter: string): boolean {
  if (!uniformBlocks.has(letter)) uniformBlocks.set(letter, letter.repeat(BLOCK));
  return block === uniformBlocks.get(letter);
}

export function stretchesOf(letters: string): Stretches {
  const stretches: Stretches = [];
  for (let at = 0; at < letters.length; at += BLOCK) {
    const [block, letter] = [letters.slice(at, at + BLOCK), letters.charAt(at)];
    const last = stretches.at(-1);
    if (!isUniform(block, letter)) stretches.push(block);
    else if (Array.isArray(last) && last[0] === letter) last[1] += BLOCK;
    else stretches.push([letter, BLOCK]);
  }
  return stretches;
}

export function lettersIn(stretches: Stretches): string {
  return stretches.map((one) => (Array.isArray(one) ? one[0].repeat(one[1]) : one)).join('');
}

/** The tasks whose letters differ. */
export function changedBetween(before: string, after: string): number[] {
  const changed: number[] = [];
  for (let from = 0; from < after.length; from += BLOCK) {
    const to = Math.min(from + BLOCK, after.length);
    if (before.slice(from, to) === after.slice(from, to)) continue;
    for (let task = from; task < to; task++) if (before[task] !== after[task]) changed.push(task);
  }
  return changed;
}
