import { InputError } from '../../core/base/errors.ts';
import { clip, nearest, tidy } from '../../core/base/words.ts';

/** The IANA name that was typed, with its capitals mended. */
export function parseZone(typed: string): string {
  const name = clip(tidy(typed), 100).replaceAll(' ', '_');
  if (/^(utc|gmt|z|etc\/utc)$/i.test(name)) return 'UTC';
  if (/^[a-z]{2,4}t$/i.test(name) && name.toLowerCase() !== 'egypt') {
    throw new InputError(
      `"${name}" is an abbreviation, which does not settle the place or its summer time. ` +
        'Name the zone, as in "America/New_York".',
    );
  }
  try {
    const known = new Intl.DateTimeFormat('en-US', { timeZone: name }).resolvedOptions().timeZone;
    return known.toLowerCase() === name.toLowerCase() ? known : name;
  } catch {
    const match = nearest(name, Intl.supportedValuesOf('timeZone'));
    const fix = match ? `Did you mean "${match}"?` : 'Use an IANA name, such as "America/New_York".';
    throw new InputError(`"${name}" is not a time zone. ${fix}`);
  }
}
