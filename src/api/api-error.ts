import type { FieldMistake } from '../core/conf/conf-error.ts';

export const statusOf = {
  bad_input: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  changed: 409,
  too_large: 413,
  internal: 500,
} as const;

export type ErrorCode = keyof typeof statusOf;

/** The one shape of every error. */
export interface ErrorBody {
  error: { code: ErrorCode; message: string; about?: string; fields?: FieldMistake[] };
}

export class ApiError extends Error {
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}
