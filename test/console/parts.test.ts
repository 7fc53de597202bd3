import { once } from 'node:events';
import { expect, test } from '@jest/globals';
import { Audience } from '../../lab/src/console/audience.ts';
import { cureOf, patientOf } from '../../lab/src/console/cure.ts';
import { cardOf } from '../../lab/src/console/lesson-cards.ts';
import { Traffic } from '../../lab/src/console/traffic.ts';
import { builtInLesson, LESSON_IDS } from '../../lab/src/lessons/catalogue.ts';
import { interpretLesson, settingsOf } from '../../lab/src/lessons/interpret.ts';
import { applyPatch } from '../../lab/src/settings/patch.ts';
import { eventually } from '../support/waiting.ts';
import { WebSocket, WebSocketServer } from './watching.ts';

async function firstSales(seed) {
  const sales = [];
  const traffic = new Traffic(
    ({ key, amountCents }) => sales.push([key, amountCents]),
    () => undefined,
  );
  traffic.rate = 1_000;
  traffic.start(seed);
  await eventually(() => expect(sales.length).toBeGreaterThanOrEqual(30));
  traffic.stop();
  return sales.slice(0, 30);
}

test('a seed decides the traffic', async () => {
  const [first, again, other] = await Promise.all([1, 1, 2].map(firstSales));
  expect(again).toEqual(first);
  expect(other).not.toEqual(first);
});

test('a page that stops reading is dropped', async () => {
  const audience = new Audience();
  const server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
  server.on('connection', (socket) => audience.admit(socket, []));
  await once(server, 'listening');
  const page = new WebSocket(`ws://127.0.0.1:${server.address().port}`);
  await once(page, 'open');
  page.pause();
  expect(audience.size).toBe(1);
  try {
    await eventually(() => {
      audience.tell({ filler: 'x'.repeat(1e6) });
      expect(audience.size).toBe(0);
    });
  } finally {
    page.terminate();
    server.close();
  }
});

test('a lesson’s controls are what its arms and its timeline change', async () => {
  expect(cardOf(await builtInLesson('cascade'))).toMatchObject({
    defences: ['screening.timeout'],
    faults: ['faults.antifraude.latency'],
    wager: { measure: 'luis.failed', arms: [0, 1] },
  });
});

test.each(LESSON_IDS)('%s can be guided, and cannot be cured by changing the question', async (id) => {
  const lesson = await builtInLesson(id);
  const { defences, wager, canBeCured } = cardOf(lesson);
  expect([defences.length > 0, wager.arms.length, canBeCured]).toEqual([true, 2, true]);

  const cheat = { preset: 'high-volume', terminal: { timeout: '60s' }, cuentas: { holdTtl: 1 } };
  const cure = cureOf(lesson, applyPatch(patientOf(lesson), cheat));
  const fixed = lesson.arms.find(({ role }) => role === 'fixed');
  const { faults, terminal, cuentas } = settingsOf(lesson, fixed);
  const checked = interpretLesson({ ...lesson, arms: [fixed, cure] });
  expect(checked.arms[1].expect).toEqual(lesson.cure);
  expect(settingsOf(checked, cure)).toMatchObject({
    faults,
    terminal: { timeout: terminal.timeout },
    cuentas: { holdTtl: cuentas.holdTtl },
    tarjetas: { slots: 288 },
  });
});
