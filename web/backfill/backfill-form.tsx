import { ArrowRight } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { ConfFields } from '../actions/conf-fields.tsx';
import { useRead, useReadAll } from '../api/queries.ts';
import { useGraph } from '../dag/use-graph.ts';
import { Check, Field } from '../ui/controls.tsx';
import { Refusal } from '../ui/loaded.tsx';
import { useSettled } from '../ui/use-settled.ts';
import { countOf } from '../ui/words.ts';
import { canBeBackfilled } from './backfill-link.ts';
import type { Draft, Mistakes } from './draft.ts';
import { fieldOf } from './find-mistakes.ts';
import { TaskMatches } from './task-matches.tsx';

interface BackfillFormProps {
  draft: Draft;
  mistakes: Mistakes;
  busy: boolean;
  error: Error | null;
  onChange: (field: keyof Draft, text: string) => void;
  onSubmit: () => void;
}

export function BackfillForm({
  draft,
  mistakes,
  busy,
  error,
  onChange,
  onSubmit,
}: BackfillFormProps): ReactNode {
  const dags =
    useReadAll('listDags', { limit: 500 }, { every: false }).data?.items.filter(canBeBackfilled) ?? [];
  const chosen = dags.find(({ dag }) => dag === draft.dag.trim());
  const graph = useGraph(chosen?.dag ?? '', chosen?.spec).data;
  const schema = chosen && graph?.conf;
  const [tasks, from, to] = [useSettled(draft.tasks.trim()), useSettled(draft.from), useSettled(draft.to)];
  const range = useRead('checkRange', chosen && from && to ? { dag: chosen.dag, from, to } : undefined, {
    every: false,
  }).data;

  const text = (field: keyof Draft): Pick<ComponentProps<typeof Field>, 'value' | 'onChange' | 'error'> => ({
    value: draft[field],
    error: mistakes[field],
    onChange: (value) => onChange(field, value),
  });
  const flag = (field: keyof Draft): Pick<ComponentProps<typeof Check>, 'value' | 'onChange'> => ({
    value: draft[field] !== '',
    onChange: (on) => onChange(field, on ? 'yes' : ''),
  });
  return (
    <form
      className="card form"
      onSubmit={(event) => {
        event.preventDefault();
        onSubmit();
      }}
    >
      <Field
        label="DAG"
        {...text('dag')}
        suggestions={dags.map(({ dag }) => dag)}
        hint={chosen?.description}
      />
      <div className="pair">
        <Field
          label="Start"
          {...text('from')}
          placeholder="YYYY-MM-DD"
          hint={`A date or a time, in ${chosen?.timezone ?? 'the DAG’s zone'}.`}
        />
        <Field
          label="End"
          {...text('to')}
          placeholder="YYYY-MM-DD"
          hint={
            range?.intervals && !draft.existing
              ? `Included. That makes ${countOf(range.intervals, 'interval')}.`
              : 'Included.'
          }
        />
      </div>
      <Field
        label="Tasks"
        {...text('tasks')}
        placeholder="Every task"
        hint={chosen && <TaskMatches dag={chosen.dag} tasks={tasks} />}
      />
      <div className="stack">
        <Check
          label="Ignore dependencies"
          hint="Run only these tasks, and nothing upstream of them."
          {...flag('ignoreDependencies')}
        />
        <Check label="Downstream" hint="Also run all that depends on them." {...flag('downstream')} />
        <Check label="Rerun" hint="Also run what has already succeeded." {...flag('rerun')} />
        <Check
          label="Only existing runs"
          hint="Leave out the intervals that have no run."
          {...flag('existing')}
        />
      </div>
      <div className="pair">
        <ConfFields
          key={JSON.stringify(schema)}
          schema={schema}
          value={draft.conf}
          onChange={(json) => onChange('conf', json)}
          mistake={mistakes.conf}
          refusal={mistakes.conf ? error : null}
        />
        <div className="stack">
          <Field
            label="Runs at once"
            {...text('maxRuns')}
            placeholder="16"
            hint="Live runs always go first."
          />
          <Field
            label="Workers to borrow"
            {...text('workers')}
            placeholder="0"
            hint="On a stack, beyond the pool’s max."
          />
        </div>
      </div>
      <Refusal error={error && !fieldOf(error) ? error : null} />
      <div className="row end">
        <small role="status">
          {Object.values(mistakes).some(Boolean)
            ? 'Mend the marked fields.'
            : 'Nothing runs until you confirm.'}
        </small>
        <button className="button primary" disabled={busy}>
          Preview <ArrowRight size={14} />
        </button>
      </div>
    </form>
  );
}
