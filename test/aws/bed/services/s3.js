import { createHash } from 'node:crypto';
import { forward } from '../http.js';
import { xmlReply } from './query-protocol.js';
import { openVersions } from './s3-versions.js';

const actions = {
  GetObject: 's3:GetObject',
  HeadObject: 's3:GetObject',
  DeleteObject: 's3:DeleteObject',
  AbortMultipartUpload: 's3:AbortMultipartUpload',
  ListObjects: 's3:ListBucket',
  CreateBucket: 's3:CreateBucket',
  DeleteBucket: 's3:DeleteBucket',
  ListObjectVersions: 's3:ListBucketVersions',
  DeleteObjectVersion: 's3:DeleteObjectVersion',
};

function operationOf({ method, headers }, key, query) {
  if (query.has('versions')) return 'ListObjectVersions';
  if (!key) return { PUT: 'CreateBucket', DELETE: 'DeleteBucket', GET: 'ListObjects' }[method];
  if (headers['x-amz-copy-source']) return 'CopyObject';
  if (query.has('versionId') && method === 'DELETE') return 'DeleteObjectVersion';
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

export function s3({ port, allows, stack, clock }) {
  const versions = openVersions({ stack, clock });
  let lastWrite = Promise.resolve();
  const onObject = (method, { url }, body = '') =>
    forward(port, { method, url: url.split('?')[0], headers: {}, body });

  /** fauxqs ignores conditions. Writes take turns, so that a check and its write are one step. */
  async function write(input, request) {
    const { 'if-match': match, 'if-none-match': noneMatch } = request.headers;
    const checksum = request.headers['x-amz-checksum-sha256'];
    if (checksum && checksum !== createHash('sha256').update(request.body).digest('base64'))
      return errorReply(400, 'BadDigest');
    if (match || noneMatch) {
      const head = await onObject('HEAD', request);
      if (match && head.status === 404) return errorReply(404, 'NoSuchKey');
      if (match ? match !== head.headers.etag : head.status === 200)
        return errorReply(412, 'PreconditionFailed');
    }
    const reply = await forward(port, request);
    if (reply.status === 200) versions.add(input, (await onObject('GET', request)).body);
    return reply;
  }

  const writes = {
    PutObject: write,
    CompleteMultipartUpload: write,
    DeleteObject: (input, request) => (versions.add(input), forward(port, request)),
    async DeleteObjectVersion(input, request) {
      const { body } = versions.remove(input) ?? {};
      await onObject(body ? 'PUT' : 'DELETE', request, body);
      return { status: 204 };
    },
    async CopyObject(input, request) {
      const [source, id] = request.headers['x-amz-copy-source'].split('?versionId=');
      const { body, status } = id
        ? (versions.in(input.Bucket).find(({ VersionId }) => VersionId === id) ?? { status: 404 })
        : await onObject('GET', { url: `/${source}` });
      if (!body || status === 404) return errorReply(404, id ? 'NoSuchVersion' : 'NoSuchKey');
      await write(input, { ...request, headers: {}, body });
      return xmlReply(200, { CopyObjectResult: {} });
    },
  };

  function listVersions({ Bucket, Prefix }) {
    const listed = (isMarker) =>
      versions
        .in(Bucket)
        .filter(({ Key, body }) => Key.startsWith(Prefix ?? '') && !body === isMarker)
        .map(({ Key, VersionId }) => ({ Key, VersionId }));
    return xmlReply(200, { ListVersionsResult: { Version: listed(false), DeleteMarker: listed(true) } });
  }

  const refuse = (why) => (why === 'denied' ? errorReply(403, 'AccessDenied') : errorReply(503, 'SlowDown'));

  return {
    read({ method, url, headers }) {
      const [path, query] = url.split('?');
      const [, Bucket, Key] = /^\/([^/]+)\/?(.*)$/s.exec(decodeURIComponent(path));
      const parameters = new URLSearchParams(query);
      const operation = operationOf({ method, headers }, Key, parameters);
      const resource = `arn:aws:s3:::${Bucket}${Key && `/${Key}`}`;
      const needs = [{ action: actions[operation] ?? 's3:PutObject', resource }];
      if (headers['if-match']) needs.push({ action: 's3:GetObject', resource });
      if (operation === 'CopyObject')
        needs.push({
          action: 's3:GetObject',
          resource: `arn:aws:s3:::${decodeURI(headers['x-amz-copy-source']).split('?')[0]}`,
        });
      return {
        operation,
        input: { Bucket, Key, Prefix: parameters.get('prefix'), VersionId: parameters.get('versionId') },
        needs,
      };
    },
    async answer({ operation, input, role, units }, request) {
      const reads = actions[operation] === 's3:GetObject';
      units[reads ? 's3Get' : 's3Put'] = 1;
      if (operation === 'ListObjectVersions') return listVersions(input);
      if (writes[operation]) {
        const turn = () => writes[operation](input, request);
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
