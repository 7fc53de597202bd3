import { html } from 'htm/preact';
import { renderToString } from 'preact-render-to-string';
import { badgeOf, lessonSection } from './lesson-section.ts';
import type { RunRecord } from './run-record.ts';
import { STYLE } from './style.ts';

/** The browser itself then refuses any script and any request. */
const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/** The whole run as one page. Preact escapes every value, so a lesson's text stays text. */
export function pageOf({ startedAt, seed, versions, lessons }: RunRecord): string {
  const held = lessons.filter(({ verdict }) => verdict === 'held').length;
  const headline = `${held} of ${lessons.length} ${lessons.length === 1 ? 'lesson' : 'lessons'} held`;
  const facts = Object.entries({
    Started: `${startedAt.slice(0, 16).replace('T', ' ')} UTC`,
    Seed: seed,
    Traffic: versions.driver,
    'Run on': versions.bank,
    Versions: `bcps ${versions.bcps}, Node ${versions.node}`,
    System: versions.system,
  }).map(
    ([name, value]) =>
      html`<div>
        <dt>${name}</dt>
        <dd>${value}</dd>
      </div>`,
  );
  // By position, because two files may give their lessons the same id.
  const anchorOf = (index: number): string => `lesson-${index + 1}`;
  const contents = lessons.map(
    ({ id, title, verdict }, index) =>
      html`<a href="#${anchorOf(index)}">${badgeOf(verdict)}<code>${id}</code><span>${title}</span></a>`,
  );

  const page = html`<html lang="en-GB">
    <head>
      <meta charset="utf-8" />
      <meta http-equiv="Content-Security-Policy" content=${POLICY} />
      <meta name="viewport" content="width=device-width, initial-scale=1" />
      <link rel="icon" href="data:," />
      <title>BCPS Bank: ${headline}</title>
      <style dangerouslySetInnerHTML=${{ __html: STYLE }}></style>
    </head>
    <body>
      <header>
        <p class="eyebrow">BCPS Bank · Lesson report</p>
        <h1>${headline}</h1>
        <dl>${facts}</dl>
      </header>
      <main>
        ${lessons.length > 1 && html`<nav aria-label="Lessons">${contents}</nav>`}
        ${lessons.map((lesson, index) => lessonSection(lesson, anchorOf(index)))}
      </main>
    </body>
  </html>`;
  return `<!doctype html>\n${renderToString(page)}\n`;
}
