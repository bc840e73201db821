import { limits, pastLimit } from './limits.ts';
import { clip } from './words.ts';

/** One spelling per id: an accent can be typed as one character or as two. */
export function normalId(id: string): string {
  return id.trim().normalize('NFC');
}

/** What is wrong with the id of a DAG, task or run, if anything. */
export function idMistake(id: string): string | undefined {
  if (id === '') return 'An id cannot be empty.';
  const excess = pastLimit(Array.from(id).length, limits.idCharacters, 'characters in an id');
  if (excess) return `${excess} Shorten "${clip(id, 40)}".`;
  const stray = /[^\p{L}\p{M}\p{N}_.-]/u.exec(id);
  if (stray) {
    return `The id ${JSON.stringify(id)} holds ${JSON.stringify(stray[0])}. Use letters, digits, "_", "-" and ".".`;
  }
  return /^\.+$/.test(id) ? `The id "${id}" needs more than dots.` : undefined;
}

/** A dataset may also be named as a table or a URL is. */
export function datasetNameMistake(name: string): string | undefined {
  if (name === '') return "A dataset's name cannot be empty.";
  const excess = pastLimit(Array.from(name).length, limits.idCharacters, "characters in a dataset's name");
  if (excess) return `${excess} Shorten "${clip(name, 40)}".`;
  const stray = /[^\p{L}\p{M}\p{N}_.:/=@+%-]/u.exec(name);
  return stray
    ? `The dataset's name ${JSON.stringify(name)} holds ${JSON.stringify(stray[0])}. Use letters, digits and _ - . : / = @ + %.`
    : undefined;
}
