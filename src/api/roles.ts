/** Who may do what. The construct imports these names too. */

export const API_ROOT = '/api';
/** On AWS, callers with IAM credentials put this before every path. */
export const IAM_ROOT = '/iam';
/** They put this there to push or roll back, so that an IAM policy can tell those from other changes. */
export const PUSH_ROOT = '/push';

/** A viewer reads, and an operator also acts. */
export type Role = 'viewer' | 'operator';

/** The Cognito group of each role. */
export const groups: Record<Role, string> = { viewer: 'viewer', operator: 'operator' };

/** Its members may push, and view. */
export const PUSHER_GROUP = 'pusher';

export interface Caller {
  /** As the audit log names them. */
  name: string;
  /** With none, they get nothing. */
  role: Role | undefined;
  /** Pushing runs code as the task role, so it is a right of its own. */
  mayPush?: boolean;
}
