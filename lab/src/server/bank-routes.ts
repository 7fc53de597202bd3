import { Id } from '@bcps/contracts';
import { Router, type Request } from 'express';
import { z } from 'zod';
import type { Bank } from '../bank/bank.ts';
import { checked } from '../files/mistakes.ts';
import { bankNamed, urlsFor } from './banks.ts';

const AuditQuery = z.strictObject({ account: z.union([Id.transform((id) => [id]), z.array(Id)]).optional() });

export function bankRoutes(banks: readonly Bank[]): Router {
  const describe = (bank: Bank, request: Request): object => ({
    name: bank.name,
    isReady: bank.hosts.missing.length === 0,
    missing: bank.hosts.missing,
    urls: urlsFor(bank, request),
    replicas: bank.hosts.all.map(({ service, pid, isReady }) => ({ service, pid, isReady })),
  });
  const bankOf = ({ params }: Request<{ bank: string }>): Bank => bankNamed(banks, params.bank);

  return Router()
    .get('/api/banks', (request, response) =>
      response.json({ banks: banks.map((bank) => describe(bank, request)) }),
    )
    .get('/api/banks/:bank', (request, response) => response.json(describe(bankOf(request), request)))
    .get('/api/banks/:bank/settings', (request, response) => response.json(bankOf(request).settings))
    .patch('/api/banks/:bank/settings', async (request, response) =>
      response.json(await bankOf(request).patch(request.body)),
    )
    .post('/api/banks/:bank/reset', async (request, response) => response.json(await bankOf(request).reset()))
    .get('/api/banks/:bank/audit', async (request, response) =>
      response.json(await bankOf(request).audit(checked(AuditQuery, request.query).account)),
    )
    .get('/api/banks/:bank/payments/:id/faults', async (request, response) => {
      await bankOf(request).catchUp();
      response.json({
        faults: bankOf(request)
          .faultsThatHit(request.params.id)
          .map(({ service, fault }) => ({ service, fault })),
      });
    });
}
