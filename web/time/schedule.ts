import cronstrue from 'cronstrue';

export function scheduleInWords(schedule: string | null): string {
  if (schedule === null) return 'On request';
  if (schedule === '@once') return 'Once';
  if (schedule.startsWith('on ')) return schedule.replace('on', 'On updates of');
  if (schedule.startsWith('every ')) return schedule.replace('every', 'Every');
  try {
    const words = cronstrue.toString(schedule, { use24HourTimeFormat: true });
    return words.replace(/^At (\d\d:\d\d)$/, 'Daily at $1');
  } catch {
    // Millrace reads a few forms that the library does not.
    return schedule;
  }
}

export function hasIntervals({ schedule }: { schedule: string | null }): boolean {
  return schedule !== null && schedule !== '@once' && !schedule.startsWith('on ');
}
