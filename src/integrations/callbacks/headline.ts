import { describeSubject, type MillraceEvent } from '../../core/graph/events.ts';

export function headlineOf(event: MillraceEvent): string {
  return [event.type, describeSubject(event)].filter(Boolean).join(': ');
}

export function linksOf({ url, runbook }: MillraceEvent): { href: string; text: string }[] {
  return [
    ...(url ? [{ href: url, text: 'Open in Millrace' }] : []),
    ...(runbook ? [{ href: runbook, text: 'Runbook' }] : []),
  ];
}
