import { Gauge, type LucideIcon, Pause, Play, RotateCcw, Square } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Action } from '../actions/action.tsx';
import { NoteDialog } from '../actions/note-dialog.tsx';
import { call } from '../api/call.ts';
import type { Output } from '../api/types.ts';
import { Check, Field } from '../ui/controls.tsx';
import { countMistake } from './find-mistakes.ts';

type Backfill = Output<'getBackfill'>;

interface Offer {
  verb: string;
  icon: LucideIcon;
  isOffered: (backfill: Backfill) => boolean;
  effect: string;
  asks?: 'maxRuns' | 'sameCode';
}

const isUnderWay = ({ state }: Backfill): boolean => state === 'running' || state === 'paused';

const OFFERS: Offer[] = [
  {
    verb: 'Pause',
    icon: Pause,
    isOffered: ({ state }) => state === 'running',
    effect: 'It starts no more runs. Those at work will finish.',
  },
  {
    verb: 'Resume',
    icon: Play,
    isOffered: ({ state }) => state === 'paused',
    effect: 'It goes on with the runs that are to come.',
    asks: 'sameCode',
  },
  {
    verb: 'Resize',
    icon: Gauge,
    isOffered: isUnderWay,
    effect: 'It works on more runs at once, or on fewer. Those at work will finish.',
    asks: 'maxRuns',
  },
  {
    verb: 'Retry',
    icon: RotateCcw,
    isOffered: ({ state, runs }) =>
      state === 'failed' ||
      state === 'cancelled' ||
      (state === 'paused' && runs.failed > 0 && runs.active === 0),
    effect: 'It takes up what failed or was cancelled, and what it had yet to run.',
    asks: 'sameCode',
  },
  {
    verb: 'Cancel',
    icon: Square,
    isOffered: isUnderWay,
    effect: 'Its tasks at work are stopped. What has succeeded stays, and a retry takes up the rest.',
  },
];

export function Steering({ backfill }: { backfill: Backfill }): ReactNode {
  return OFFERS.filter(({ isOffered }) => isOffered(backfill)).map((offer) => (
    <Action
      key={offer.verb}
      label={offer.verb}
      icon={offer.icon}
      dialog={(close) => <SteerDialog backfill={backfill} offer={offer} onClose={close} />}
    />
  ));
}

function SteerDialog({
  backfill: { id, kind, parameters },
  offer: { verb, effect, asks },
  onClose,
}: {
  backfill: Backfill;
  offer: Offer;
  onClose: () => void;
}): ReactNode {
  const [maxRuns, setMaxRuns] = useState(String(parameters.maxRuns));
  const [sameCode, setSameCode] = useState(false);
  const mistake = countMistake(maxRuns);
  const more = asks === 'maxRuns' ? { maxRuns: Number(maxRuns) } : { sameCode };
  return (
    <NoteDialog
      title={`${verb} this ${kind}`}
      action={`${verb} the ${kind}`}
      effect={effect}
      ready={!mistake}
      send={(note) => call('steerBackfill', { id, action: verb.toLowerCase(), note, ...more })}
      onClose={onClose}
    >
      {asks === 'maxRuns' && (
        <Field label="Runs at once" value={maxRuns} onChange={setMaxRuns} error={mistake} />
      )}
      {asks === 'sameCode' && <Check label="Same code as before" value={sameCode} onChange={setSameCode} />}
    </NoteDialog>
  );
}
