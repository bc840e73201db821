/** The console's built files. They hold no data, and are all that is served without sign-in. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { Hono } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { getMimeType } from 'hono/utils/mime';
import { ASSETS_ROOT, pagePaths } from './site-paths.ts';

/** Both are public: a browser shows them in its address bar. */
export interface SignInSettings {
  /** The origin of the hosted sign-in. */
  origin: string;
  clientId: string;
}

export interface SiteOptions {
  folder: string;
  signIn?: SignInSettings;
}

interface Asset {
  plain: Uint8Array<ArrayBuffer>;
  gzipped: Uint8Array<ArrayBuffer>;
}

export function createSite({ folder, signIn }: SiteOptions): Hono {
  const self = ["'self'"];
  const none = ["'none'"];
  const headers = secureHeaders({
    xFrameOptions: 'DENY',
    contentSecurityPolicy: {
      defaultSrc: none,
      scriptSrc: self,
      styleSrc: self,
      fontSrc: self,
      imgSrc: [...self, 'data:'],
      connectSrc: signIn ? [...self, signIn.origin] : self,
      baseUri: none,
      formAction: none,
      frameAncestors: none,
      // The browser itself then refuses to turn any string into markup.
      requireTrustedTypesFor: ["'script'"],
      trustedTypes: none,
    },
  });

  const assetsFolder = join(folder, ASSETS_ROOT);
  const assets = new Map<string, Asset>();
  function assetNamed(name: string): Asset | undefined {
    if (!assets.has(name) && readdirSync(assetsFolder).includes(name)) {
      const plain = readFileSync(join(assetsFolder, name));
      // API Gateway compresses nothing.
      assets.set(name, { plain, gzipped: gzipSync(plain) });
    }
    return assets.get(name);
  }

  const settings = signIn && `<meta name="sign-in" content="${encodeURIComponent(JSON.stringify(signIn))}">`;
  const site = new Hono();
  for (const path of pagePaths) {
    site.get(path.replace('{proxy+}', '*'), headers, (c) => {
      const page = readFileSync(join(folder, 'index.html'), 'utf8');
      return c.html(page.replace('</head>', `${settings ?? ''}</head>`), 200, {
        'Cache-Control': 'no-cache',
      });
    });
  }
  site.get(`${ASSETS_ROOT}/:name`, headers, (c) => {
    const name = c.req.param('name');
    const asset = assetNamed(name);
    if (!asset) return c.notFound();
    const gzip = /\bgzip\b/.test(c.req.header('accept-encoding') ?? '');
    return c.body(gzip ? asset.gzipped : asset.plain, 200, {
      'Content-Type': getMimeType(name) ?? 'application/octet-stream',
      // A file's name holds its hash.
      'Cache-Control': 'public, max-age=31536000, immutable',
      Vary: 'Accept-Encoding',
      ...(gzip && { 'Content-Encoding': 'gzip' }),
    });
  });
  return site;
}
