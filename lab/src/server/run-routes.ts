import { found, Problem } from '@bcps/contracts';
import { Router, type Request } from 'express';
import { z } from 'zod';
import type { Bank } from '../bank/bank.ts';
import { checked, under } from '../files/mistakes.ts';
import { ArmRun } from '../lessons/arm-run.ts';
import { builtInLesson, LESSON_IDS } from '../lessons/catalogue.ts';
import { interpretLesson } from '../lessons/interpret.ts';
import { Recent } from '../recent.ts';
import { Seed } from '../settings/schema.ts';
import { bankNamed, urlsFor } from './banks.ts';

const RunRequest = z.strictObject({ lesson: z.unknown(), arm: z.string(), seed: Seed.default(1) });

const Observations = z.strictObject({
  observations: z.array(
    z.strictObject({
      index: z.int(),
      status: z.string().max(40),
      reason: z.string().max(40).optional(),
      durationMs: z.number(),
      attempts: z.int(),
      lateMs: z.number(),
    }),
  ),
});

/** What a driver uses to play an arm: prepare, start, report what its terminals saw, finish. */
export function runRoutes(banks: readonly Bank[]): Router {
  // By the bank, or a long run on one would be forgotten while short ones come and go on the others.
  const runs = new Recent<{ run: ArmRun; bank: Bank }>(8 * banks.length);
  const latest = new Map<Bank, ArmRun>();
  const runOf = ({ params: { id } }: Request<{ id: string }>): { run: ArmRun; bank: Bank } =>
    found(runs.get(id), 'run', id);

  return Router()
    .get('/api/lessons', async (_request, response) =>
      response.json({ lessons: await Promise.all(LESSON_IDS.map(builtInLesson)) }),
    )
    .get('/api/lessons/:id', async (request, response) =>
      response.json(await builtInLesson(request.params.id)),
    )
    .post('/api/banks/:bank/runs', async (request, response) => {
      const bank = bankNamed(banks, request.params.bank);
      const asked = checked(RunRequest, request.body);
      const lesson =
        typeof asked.lesson === 'string'
          ? await builtInLesson(asked.lesson)
          : under(['lesson'], () => interpretLesson(asked.lesson));
      const arm = found(
        lesson.arms.find(({ name }) => name === asked.arm),
        'arm',
        asked.arm,
      );
      if (latest.get(bank)?.isOver === false)
        throw new Problem('conflict', `A lesson is running on ${bank.name}; a reset ends it`);
      if (bank.hosts.missing.length > 0)
        throw new Problem('unavailable', `${bank.name} has no ${bank.hosts.missing.join(', ')} running`);

      const run = new ArmRun(bank, lesson, arm, asked.seed);
      latest.set(bank, run);
      runs.set(run.id, { run, bank });
      await run.prepare();
      response.status(201).json(run.planFor(urlsFor(bank, request)));
    })
    .get('/api/runs/:id', (request, response) => response.json(runOf(request).run.progress))
    .get('/api/runs/:id/plan', (request, response) => {
      const { run, bank } = runOf(request);
      response.json(run.planFor(urlsFor(bank, request)));
    })
    .post('/api/runs/:id/start', (request, response) => {
      runOf(request).run.start();
      response.json({});
    })
    .post('/api/runs/:id/observations', (request, response) => {
      runOf(request).run.observe(checked(Observations, request.body).observations);
      response.json({});
    })
    .post('/api/runs/:id/finish', async (request, response) =>
      response.json(await runOf(request).run.finish()),
    )
    .delete('/api/runs/:id', async (request, response) => {
      await runOf(request).run.cancel();
      response.json({});
    });
}
