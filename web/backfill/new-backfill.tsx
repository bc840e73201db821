import { useMutation } from '@tanstack/react-query';
import { omit } from 'es-toolkit/object';
import { type ReactNode, useState } from 'react';
import { call } from '../api/call.ts';
import { useParameter } from '../shell/address.ts';
import { BackfillForm } from './backfill-form.tsx';
import { Confirmation } from './confirmation.tsx';
import { type Draft, type Mistakes, requestOf, useDraft } from './draft.ts';
import { fieldOf, findMistakes } from './find-mistakes.ts';
import { OperatorsPage } from './operators-page.tsx';

/** The fields whose mistakes an edit of another may have mended. */
const JUDGED_WITH: Partial<Record<keyof Draft, (keyof Draft)[]>> = {
  dag: ['from', 'to', 'tasks', 'conf'],
  from: ['to'],
  to: ['from'],
};

export function NewBackfill(): ReactNode {
  const [draft, change] = useDraft();
  const [token, setToken] = useParameter('token');
  const [mistakes, setMistakes] = useState<Mistakes>({});
  const request = requestOf(draft);
  const preview = useMutation({
    async mutationFn() {
      const found = await findMistakes(draft);
      setMistakes(found);
      return Object.values(found).some(Boolean) ? null : call('previewBackfill', request);
    },
    onError(error) {
      const field = fieldOf(error);
      if (field) setMistakes({ [field]: error.message });
    },
  });
  const isPreviewed = Boolean(token || preview.data);
  return (
    <OperatorsPage title={isPreviewed ? 'Confirm the backfill' : 'New backfill'}>
      {isPreviewed ? (
        <Confirmation
          fresh={preview.data ?? undefined}
          preview={(more) => call('previewBackfill', { ...request, ...more })}
          confirm={(more) => call('confirmBackfill', { ...request, ...more })}
          onEdit={() => {
            preview.reset();
            setToken('');
          }}
        />
      ) : (
        <BackfillForm
          draft={draft}
          mistakes={mistakes}
          busy={preview.isPending}
          error={preview.error}
          onSubmit={preview.mutate}
          onChange={(field, text) => {
            change({ [field]: text });
            setMistakes(omit(mistakes, [field, ...(JUDGED_WITH[field] ?? [])]));
            preview.reset();
          }}
        />
      )}
    </OperatorsPage>
  );
}
