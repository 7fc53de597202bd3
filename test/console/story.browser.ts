import { afterAll, afterEach, beforeAll, expect, test } from '@jest/globals';
import axe from 'axe-core';
import { request } from '../support/http.ts';
import { eventually } from '../support/waiting.ts';
import { openChromium, startLab } from './browser.js';

let lab, browser, page, main, twin;
const complaints = [];
const requested = new Set();
/** Closing them is how a test cuts the page's line. */
const lines = [];

beforeAll(async () => {
  await Promise.all([
    startLab(['--twin']).then((it) => (lab = it)),
    openChromium().then((it) => (browser = it)),
  ]);
  page = await browser.newPage({ viewport: { width: 1366, height: 768 }, locale: 'en-GB' });
  page.on(
    'console',
    (message) => ['error', 'warning'].includes(message.type()) && complaints.push(message.text()),
  );
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('request', (each) => requested.add(new URL(each.url()).host));
  await page.routeWebSocket(/./, (line) => {
    requested.add(new URL(line.url()).host);
    lines.push(line.connectToServer());
  });
  await page.goto(lab.lab);
  [main, twin] = [0, 1].map((index) => page.locator('.bank').nth(index));
});

afterEach(() => {
  expect(complaints.splice(0)).toEqual([]);
  expect([...requested]).toEqual([new URL(lab.lab).host]);
});

afterAll(() => Promise.all([browser?.close(), lab?.stop()]));

const press = (name, within = page) => within.getByRole('button', { name }).first().click();
const switchOf = (bank, name) => bank.getByRole('switch', { name }).first();
const shows = (locator, text) =>
  eventually(
    async () => expect((await locator.textContent()).replaceAll('\u00a0', ' ')).toMatch(text),
    45_000,
  );
const settingsOf = async (bank) => (await request(lab.lab, 'GET', `/api/banks/${bank}/settings`)).body;

async function expectAccessible() {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate('axe.run({ resultTypes: ["violations"] })');
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  expect(serious.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`))).toEqual([]);
}

test('opening the console changes nothing', async () => {
  await shows(twin, /No traffic/);
  expect(await settingsOf('main')).toMatchObject({ preset: 'safe', deadline: true });
  expect(await settingsOf('twin')).toEqual(await settingsOf('main'));
});

test('a slow Antifraude jams one bank, fails Luis and orphans Ana’s money; its twin stands', async () => {
  await press('Start the story');
  await Promise.all([main, twin].map((bank) => shows(bank, /Healthy/)));
  await press('Make Antifraude slow');

  await shows(page.locator('.story'), /Every slot is taken/);
  expect(await main.locator('.boxes .working, .boxes .abandoned').count()).toBe(28);
  await press('Block card', main);
  await shows(main.locator('.luis'), /Failed.*no answer/);
  await shows(twin.locator('.luis'), /Blocked/);
  await shows(main, /Jammed/);

  await shows(main.locator('.ana'), /Failed.*940 € available.*60 € ✕ orphan.*6d 23:59/);
  await shows(twin.locator('.ana'), /Declined.*1,000 € available/);
  await shows(main.locator('.orphaned'), /^[1-9]/);
  await shows(twin.locator('.orphaned'), /^0 €/);
});

test('her hold opens a waterfall that shows the bank going on without her', async () => {
  await press(/orphan/, main);
  await shows(page.getByRole('dialog'), /gave up.*The bank went on for.*Antifraude POST.*Cuentas PUT/);
  await expectAccessible();
  await page.keyboard.press('Escape');
  await expectAccessible();
});

test('the fixes, switched on from the keyboard, cure both', async () => {
  for (const name of ['Timeout', 'Deadline', 'Reversals']) {
    await switchOf(main, name).press('Space');
    await eventually(async () => expect(await switchOf(main, name).isChecked()).toBe(true));
  }
  await shows(main.locator('.ana'), /1,000 € available.*No money is held/);
  await shows(main, /Up, but declining/);
  await press('Block card', main);
  await shows(main.locator('.luis'), /Blocked/);

  await press('Stop traffic');
  await eventually(async () =>
    expect((await request(lab.lab, 'GET', '/api/banks/main/audit')).body.isClean).toBe(true),
  );
  await shows(main.locator('.orphaned'), /^0 €/);
});

test('a link restores the set-up, but only when asked to', async () => {
  const before = await settingsOf('main');
  await press('Link');
  const link = await page.getByRole('dialog').getByRole('textbox').inputValue();
  await page.keyboard.press('Escape');
  await press('Reset');
  await eventually(async () => expect(await switchOf(main, 'Breaker').isChecked()).toBe(true));

  await page.goto(link);
  await shows(page.locator('.offer'), /main.preset=naive/);
  expect((await settingsOf('main')).preset).toBe('safe');
  await press('Apply it');
  await page.locator('.offer').waitFor({ state: 'detached' });
  expect(await settingsOf('main')).toEqual(before);
});

test('what someone types stays text, and a bad value changes nothing', async () => {
  const field = main.getByRole('textbox', { name: 'Timeout' });
  await field.fill('<img src=x>');
  await field.press('Enter');
  await shows(page.getByRole('alert'), /screening.timeout.*<img src=x>/);
  await eventually(async () => expect(await field.inputValue()).toBe('1 s'));
  expect(complaints.splice(0)).toEqual([expect.stringContaining('400')]);
  await press('Close');
});

test('it reconnects, shows a change made meanwhile, and says when a service is down', async () => {
  await lines.at(-1).close();
  await shows(page.getByRole('alert'), /Reconnecting/);
  await request(lab.lab, 'PATCH', '/api/banks/twin/settings', { body: { deadline: false } });
  await eventually(async () => expect(await switchOf(twin, 'Deadline').isChecked()).toBe(false));

  process.kill(lab.banks.twin.cuentas[0].pid, 'SIGKILL');
  await shows(twin, /cuentas is down/);
  await shows(twin, /No traffic/);
});

test('a lesson is predicted and run, in Spanish and on a phone', async () => {
  await page.setViewportSize({ width: 375, height: 700 });
  await page.goto(`${lab.lab}/#lesson=orphaned-hold&lang=es`);
  await shows(page.locator('#lesson-title'), /^Lección 2: orphaned-hold$/);
  await page.getByRole('radio').first().check();
  await press('Ejecutar la lección');
  await shows(page.locator('.exercise'), /La compra ha fallado.*Has acertado.*se rompe.*60 €.*Por qué/);

  await press('Romper el banco');
  await eventually(async () => expect(await switchOf(main, 'Plazo').isChecked()).toBe(false));
  await press('Avisos', main);
  await press('Todas las defensas', twin);
  await shows(main.locator('.findings'), /Lección 2: orphaned-hold/);
  await expectAccessible();
  expect(
    await page.evaluate('[document.documentElement.lang, document.documentElement.scrollWidth]'),
  ).toEqual(['es', 375]);
});
