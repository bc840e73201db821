import { randomInt } from 'node:crypto';

/** The costliest id there is: 250 random letters of four bytes each. */
export function longId() {
  return String.fromCodePoint(...Array.from({ length: 250 }, () => randomInt(0x20000, 0x2a6d0)));
}
