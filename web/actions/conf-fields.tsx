import { type ReactNode, useState } from 'react';
import { CallError } from '../api/call.ts';
import type { Graph } from '../api/types.ts';
import { Field } from '../ui/controls.tsx';
import { type ConfInput, inputsOf, jsonOf, textsOf } from './conf-form.ts';

interface ConfFieldsProps {
  schema: Graph['conf'];
  /** JSON text. */
  value: string;
  onChange: (json: string) => void;
  /** What is wrong with the conf as a whole. */
  mistake?: string;
  refusal: Error | null;
}

/** A run's conf: a field for each that its schema has, or else one for its JSON. */
export function ConfFields({ schema, value, onChange, mistake, refusal }: ConfFieldsProps): ReactNode {
  const inputs = inputsOf(schema);
  const [texts, setTexts] = useState(() => (inputs.length > 0 ? textsOf(inputs, value) : undefined));
  const asForm = inputs.length > 0 ? textsOf(inputs, value) : undefined;
  const faults = refusal instanceof CallError ? refusal.fields : [];
  const faultOf = (name: string): string | undefined =>
    faults
      .filter(({ path }) => path[0] === name)
      .map(({ path, message }) => (path.length > 1 ? `${path.slice(1).join('.')}: ${message}` : message))
      .join(' ') || undefined;
  const isPlaced =
    faults.length > 0 && faults.every(({ path }) => inputs.some(({ name }) => name === path[0]));
  const change = (name: string, text: string): void => {
    const next = new Map(texts).set(name, text);
    setTexts(next);
    onChange(jsonOf(inputs, next));
  };
  return (
    <div className="stack">
      {texts ? (
        inputs.map((input) => (
          <Field
            key={input.name}
            {...lookOf(input)}
            value={texts.get(input.name) ?? ''}
            error={faultOf(input.name)}
            onChange={(text) => change(input.name, text)}
          />
        ))
      ) : (
        <Field
          label="Config"
          rows={4}
          value={value}
          onChange={onChange}
          placeholder="{}"
          hint="A JSON object, which tasks see as ctx.conf."
          error={mistake}
        />
      )}
      {texts && mistake && !isPlaced && (
        <small className="error" role="alert">
          {mistake}
        </small>
      )}
      {inputs.length > 0 && (
        <div className="row">
          <button
            type="button"
            className="button"
            disabled={!texts && !asForm}
            onClick={() => setTexts(texts ? undefined : asForm)}
          >
            {texts ? 'Edit as JSON' : 'Edit as a form'}
          </button>
        </div>
      )}
    </div>
  );
}

function lookOf(input: ConfInput): Omit<Parameters<typeof Field>[0], 'value' | 'onChange'> {
  const { name, title, description, kind, required, format, examples = [] } = input;
  const shown = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value));
  const need = required ? 'Required' : 'Optional';
  const placeholder =
    'default' in input
      ? `Default: ${shown(input.default)}`
      : examples.length > 0
        ? `${need}, as in ${shown(examples[0])}`
        : need;
  return {
    label: title ?? name,
    placeholder,
    hint: [description, format && `In the format “${format}”.`, kind === 'json' && 'As JSON.']
      .filter(Boolean)
      .join(' '),
    rows: kind === 'json' ? 2 : undefined,
    choices: input.enum && [
      ['', placeholder],
      ...input.enum.map((one) => [JSON.stringify(one), shown(one)] as const),
    ],
  };
}
