import { randomUUID } from 'node:crypto';
import { found, Id } from '@bcps/contracts';
import { Router } from 'express';
import { z } from 'zod';
import { checked } from '../files/mistakes.ts';
import { builtInLesson, LESSON_IDS } from '../lessons/catalogue.ts';
import { decimal } from '../settings/quantities.ts';
import { patientOf } from './cure.ts';
import type { Desk } from './desk.ts';
import { ERRANDS } from './errands.ts';
import { cardOf } from './lesson-cards.ts';
import type { LiveLab } from './live-lab.ts';
import { MAX_RATE } from './messages.ts';

const TrafficOrder = z.strictObject({ isOn: z.boolean().optional(), rate: decimal(1, MAX_RATE).optional() });
const ErrandOrder = z.strictObject({ errand: z.enum(ERRANDS) });
const Review = z.strictObject({ id: Id, decision: z.enum(['retry', 'reject']) });
const ExerciseOrder = z.strictObject({ lesson: z.string().max(40), step: z.enum(['run', 'break', 'check']) });

/** What the page asks of the lab, besides the settings and resets that every client has. */
export function consoleRoutes(live: () => LiveLab): Router {
  const deskOf = (name: string | undefined): Desk =>
    found(
      live().desks.find(({ bank }) => name === undefined || bank.name === name),
      'bank',
      name ?? '',
    );

  return Router()
    .get('/', (_request, response) => response.json(live().setup))
    .get('/lessons', async (_request, response) => {
      const lessons = await Promise.all(LESSON_IDS.map(builtInLesson));
      response.json({ lessons: lessons.map(cardOf) });
    })
    .get('/banks/:bank/waterfalls/:id', ({ params }, response) =>
      response.json(deskOf(params.bank).sales.waterfallOf(params.id) ?? { spans: [] }),
    )
    .patch('/traffic', async (request, response) => {
      await live().setTraffic(checked(TrafficOrder, request.body));
      response.json(live().setup.traffic);
    })
    .post('/errands', async (request, response) => {
      const { errand } = checked(ErrandOrder, request.body);
      const key = randomUUID();
      await Promise.all(live().desks.map((desk) => desk.errands.start(errand, key)));
      response.status(202).json({});
    })
    .post('/banks/:bank/reviews', async (request, response) => {
      const { id, decision } = checked(Review, request.body);
      await deskOf(request.params.bank).errands.review(id, decision);
      response.json({});
    })
    .post('/exercise', async (request, response) => {
      const { lesson: id, step } = checked(ExerciseOrder, request.body);
      const lesson = await builtInLesson(id);
      const { exercises, desks } = live();
      const { bank } = deskOf(undefined);
      exercises.refuseIfRunning();
      if (step === 'run') exercises.run(lesson);
      else if (step === 'check') exercises.check(lesson, bank);
      else {
        const patient = patientOf(lesson);
        await Promise.all(desks.map((desk) => desk.bank.reset()));
        await Promise.all(desks.map((desk) => desk.errands.start('unblock', randomUUID())));
        await Promise.all(
          desks.map((desk) => desk.bank.patch(desk.bank === bank ? patient : { faults: patient.faults })),
        );
      }
      response.status(202).json({});
    })
    .delete('/exercise', async (_request, response) => {
      await live().exercises.stop();
      response.json({});
    });
}
