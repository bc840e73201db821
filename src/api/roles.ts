/** Who may do what. The construct imports these names too. */

export const API_ROOT = '/api';
/** On AWS, callers with IAM credentials put this before every path. */
export const IAM_ROOT = '/iam';

/** A viewer reads, and an operator also acts. */
export type Role = 'viewer' | 'operator';

/** The Cognito group of each role. */
export const groups: Record<Role, string> = { viewer: 'viewer', operator: 'operator' };

export interface Caller {
  /** As the audit log names them. */
  name: string;
  /** With none, they get nothing. */
  role: Role | undefined;
}
