import { type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { call } from '../api/call.ts';
import { useConfirm, usePreview } from '../api/queries.ts';
import type { Dag, Output } from '../api/types.ts';
import { useGraph } from '../dag/use-graph.ts';
import { hrefOf } from '../shell/address.ts';
import { hasIntervals } from '../time/schedule.ts';
import { Field } from '../ui/controls.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { looks } from '../ui/states.ts';
import { useSettled } from '../ui/use-settled.ts';
import { isAboutConf, readConf } from './conf.ts';
import { ConfFields } from './conf-fields.tsx';
import { NoteField } from './note-field.tsx';

function describeEffect({ effect, name, state }: Output<'trigger'>, isNamed: boolean): string {
  if (effect === 'start') return isNamed ? `This starts the run ${name}.` : 'This starts a new run.';
  return effect === 'join'
    ? `The run ${name} is at work already. It goes on, with any task that was not yet asked for.`
    : `The run ${name} has ended (${looks[state].label.toLowerCase()}). All its tasks will run again.`;
}

export function TriggerDialog({ dag: known, onClose }: { dag: Dag; onClose: () => void }): ReactNode {
  const { dag, schedule, timezone, spec } = known;
  const [which, setWhich] = useState('');
  const [typedConf, setConf] = useState('');
  const [note, setNote] = useState('');
  const graph = useGraph(dag, spec).data;
  const { conf, mistake } = readConf(typedConf);
  const isDated = hasIntervals(known);
  const target = { dag, [isDated ? 'date' : 'id']: which.trim() || undefined };
  const preview = usePreview(
    ['trigger', target],
    useSettled(which) === which ? () => call('trigger', { ...target, dryRun: true }) : undefined,
  );
  const trigger = useConfirm(preview, async ({ run: id, token }) => {
    // The latest interval may be another by now.
    const { run } = await call('trigger', { ...(isDated ? { dag, id } : target), conf, note, token });
    onClose();
    navigate(hrefOf({ dag, run }));
  });
  const aboutConf = trigger.error !== null && isAboutConf(trigger.error);
  const effect = preview.data?.effect;
  return (
    <Dialog
      title={`Trigger ${dag}`}
      action={effect === 'rerun' ? 'Run it again' : 'Trigger'}
      ready={effect !== undefined && !mistake}
      change={trigger}
      isErrorPlaced={aboutConf}
      onClose={onClose}
    >
      <Field
        label={isDated ? 'Date' : 'Name'}
        value={which}
        onChange={setWhich}
        placeholder={isDated ? 'The latest complete interval' : schedule === '@once' ? 'once' : 'A new one'}
        hint={isDated && `A date or a time in ${timezone}.`}
        error={preview.error?.message}
      />
      {preview.data && (
        <p className="callout" data-state={effect === 'start' ? 'pending' : 'at_risk'} role="status">
          {describeEffect(preview.data, isDated || which.trim() !== '')}
        </p>
      )}
      {graph && (
        <ConfFields
          schema={graph.conf}
          value={typedConf}
          onChange={setConf}
          mistake={mistake ?? (aboutConf ? trigger.error.message : undefined)}
          refusal={trigger.error}
        />
      )}
      <NoteField value={note} onChange={setNote} />
    </Dialog>
  );
}
