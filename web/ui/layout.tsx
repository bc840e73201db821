import type { ReactNode } from 'react';
import { Link } from 'wouter';

export function Page({
  title,
  actions,
  children,
}: {
  title: string;
  actions?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="page">
      <title>{`${title} · Millrace`}</title>
      <header className="row">
        <h1 className="grow">{title}</h1>
        {actions}
      </header>
      {children}
    </div>
  );
}

export function Card({
  title,
  aside,
  children,
}: {
  title: string;
  aside?: ReactNode;
  children: ReactNode;
}): ReactNode {
  return (
    <section className="card">
      <header className="row">
        <h2 className="grow">{title}</h2>
        {aside}
      </header>
      {children}
    </section>
  );
}

/** Those with no value are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => value !== undefined && value !== null && value !== false && value !== '')
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}

export function Figures({ figures }: { figures: Record<string, ReactNode> }): ReactNode {
  return (
    <div className="figures">
      <Facts facts={figures} />
    </div>
  );
}

export function Tabs({
  label,
  tabs,
}: {
  label: string;
  tabs: { name: string; href: string; current: boolean }[];
}): ReactNode {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ name, href, current }) => (
        <Link key={name} href={href} aria-current={current ? 'page' : undefined}>
          {name}
        </Link>
      ))}
    </nav>
  );
}

export function Chips({
  names,
  total = names.length,
}: {
  names: readonly string[];
  total?: number;
}): ReactNode {
  const shown = names.slice(0, 24);
  return (
    <span className="chips">
      {shown.map((name) => (
        <span key={name} className="chip">
          {name}
        </span>
      ))}
      {total > shown.length && <small>and {(total - shown.length).toLocaleString('en-US')} more</small>}
    </span>
  );
}

export function Json({ label, value }: { label: string; value: unknown }): ReactNode {
  return (
    <pre className="text" role="region" aria-label={label} tabIndex={0}>
      {JSON.stringify(value, null, 2)}
    </pre>
  );
}
