/** What the rule of `touchOn` sends to the scheduler when an object in a bucket is written or deleted. */
export interface ObjectEvent {
  touches: string;
  prefix: string;
  object: { key: string };
  /** In ISO form. */
  time: string;
}

/** `2024-03-05`, `2024/03/05`, `20240305` and `year=2024/month=03/day=05` */
const DATES =
  /(?<!\d)((?:19|20)\d\d)(?:([-/_]?)(\d\d)\2(\d\d)|\/month=(\d\d?)\/day=(\d\d?)(?!\d))(?!\d(?!\d))/g;

/** The first date in the key, leaving out the folders of the prefix, or else the date of the event in UTC. */
export function dateOfObject({ prefix, object: { key }, time }: ObjectEvent): string {
  const text = key.replace(/%3D/gi, '=').replace(/%2F/gi, '/');
  const own = text.startsWith(prefix) ? text.slice(prefix.lastIndexOf('/') + 1) : text;
  for (const [, year = '', , ...parts] of own.matchAll(DATES)) {
    const [month = '', day = ''] = parts.filter(Boolean).map((part) => part.padStart(2, '0'));
    const date = `${year}-${month}-${day}`;
    if (new Date(date).getUTCDate() === Number(day)) return date;
  }
  return time.slice(0, 10);
}
