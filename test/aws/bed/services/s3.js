import { forward } from '../http.js';

const actions = {
  GetObject: 's3:GetObject',
  HeadObject: 's3:GetObject',
  DeleteObject: 's3:DeleteObject',
  AbortMultipartUpload: 's3:AbortMultipartUpload',
  ListObjects: 's3:ListBucket',
  CreateBucket: 's3:CreateBucket',
};

function operationOf(method, key, query) {
  if (!key) return method === 'PUT' ? 'CreateBucket' : 'ListObjects';
  if (query.has('uploads')) return 'CreateMultipartUpload';
  if (query.has('uploadId'))
    return { PUT: 'UploadPart', POST: 'CompleteMultipartUpload', DELETE: 'AbortMultipartUpload' }[method];
  return { GET: 'GetObject', HEAD: 'HeadObject', PUT: 'PutObject', DELETE: 'DeleteObject' }[method];
}

function errorReply(status, code) {
  return {
    status,
    headers: { 'content-type': 'application/xml' },
    body: `<Error><Code>${code}</Code><Message>${code}</Message></Error>`,
  };
}

export function s3({ port, allows }) {
  let lastWrite = Promise.resolve();

  /** fauxqs ignores conditions. Writes take turns, so that a check and its write are one step. */
  async function write(request) {
    const { 'if-match': match, 'if-none-match': noneMatch } = request.headers;
    if (match || noneMatch) {
      const head = await forward(port, {
        method: 'HEAD',
        url: request.url.split('?')[0],
        headers: {},
        body: '',
      });
      if (match && head.status === 404) return errorReply(404, 'NoSuchKey');
      if (match ? match !== head.headers.etag : head.status === 200)
        return errorReply(412, 'PreconditionFailed');
    }
    return forward(port, request);
  }

  const refuse = (why) => (why === 'denied' ? errorReply(403, 'AccessDenied') : errorReply(503, 'SlowDown'));

  return {
    read({ method, url, headers }) {
      const [path, query] = url.split('?');
      const [, Bucket, Key] = /^\/([^/]+)\/?(.*)$/s.exec(decodeURIComponent(path));
      const operation = operationOf(method, Key, new URLSearchParams(query));
      const resource = `arn:aws:s3:::${Bucket}${Key && `/${Key}`}`;
      const needs = [{ action: actions[operation] ?? 's3:PutObject', resource }];
      if (headers['if-match']) needs.push({ action: 's3:GetObject', resource });
      return { operation, input: { Bucket, Key }, needs };
    },
    async answer({ operation, input, role, units }, request) {
      const reads = actions[operation] === 's3:GetObject';
      units[reads ? 's3Get' : 's3Put'] = 1;
      if (['PutObject', 'CompleteMultipartUpload'].includes(operation)) {
        const turn = () => write(request);
        return (lastWrite = lastWrite.then(turn, turn));
      }
      const reply = await forward(port, request);
      // Only a caller who may list the bucket is told that an object is absent.
      const listing = { action: 's3:ListBucket', resource: `arn:aws:s3:::${input.Bucket}` };
      return reads && reply.status === 404 && !(await allows(role, listing)) ? refuse('denied') : reply;
    },
    refuse,
  };
}
