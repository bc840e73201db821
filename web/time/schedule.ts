import cronstrue from 'cronstrue';

export function scheduleInWords(cron: string | null): string {
  if (cron === null) return 'On request';
  try {
    const words = cronstrue.toString(cron, { use24HourTimeFormat: true });
    return words.replace(/^At (\d\d:\d\d)$/, 'Daily at $1');
  } catch {
    // Millrace reads a few forms that the library does not.
    return cron;
  }
}
