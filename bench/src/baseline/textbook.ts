// The same payment as the bank's, written the usual way: each library as its README shows, and a transaction
// for each step. It has the same tables, the same hops and the same three durable commits.
import { idFrom } from '@bcps/runtime';
import Bottleneck from 'bottleneck';
import express, { type Express } from 'express';
import CircuitBreaker from 'opossum';
import pRetry from 'p-retry';
import pg from 'pg';

type Fields = Record<string, string | number>;
type Call = (body: Fields) => Promise<Fields>;

const [role, port, ...peers] = process.argv.slice(2);
const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });

function resilient(url: string): Call {
  const post: Call = async (body) => {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
      signal: AbortSignal.timeout(4_000),
    });
    if (!response.ok) throw new Error(`${url} answered ${response.status}`);
    return (await response.json()) as Fields;
  };
  const limiter = new Bottleneck({ maxConcurrent: 256 });
  const limited: Call =
    process.env.BOTTLENECK === 'off' ? post : (body) => limiter.schedule(() => post(body));
  const breaker = new CircuitBreaker(limited, {
    timeout: 4_000,
    errorThresholdPercentage: 50,
    resetTimeout: 1_000,
  });
  return (body) => pRetry(() => breaker.fire(body), { retries: 1 });
}

async function transaction<Result>(work: (client: pg.PoolClient) => Promise<Result>): Promise<Result> {
  const client = await pool.connect();
  try {
    await client.query('BEGIN');
    const result = await work(client);
    await client.query('COMMIT');
    return result;
  } catch (error) {
    await client.query('ROLLBACK');
    throw error;
  } finally {
    client.release();
  }
}

function gateway(app: Express): void {
  const authorize = resilient(`${peers[0] ?? ''}/payments`);
  app.post('/payments', async (request, response) => {
    response.json(
      await authorize({ ...(request.body as Fields), key: request.get('idempotency-key') ?? '' }),
    );
  });
}

function tarjetas(app: Express): void {
  const screen = resilient(`${peers[1] ?? ''}/screenings`);
  const placeHold = resilient(`${peers[2] ?? ''}/holds`);
  app.post('/payments', async (request, response) => {
    const { terminalId = '', key = '', cardId, amountCents = 0 } = request.body as Fields;
    const id = idFrom('pay', String(terminalId), String(key));
    const accountId = await transaction(async (client) => {
      const { rows } = await client.query<Fields>(
        'SELECT account_id FROM tarjetas.cards WHERE id = $1 AND NOT is_blocked',
        [cardId],
      );
      const { rowCount } = await client.query(
        `INSERT INTO tarjetas.payments (id, terminal_id, idempotency_key, card_id, amount_cents, status, due_at)
         VALUES ($1, $2, $3, $4, $5, 'started', now() + interval '5 s') ON CONFLICT DO NOTHING`,
        [id, terminalId, key, cardId, amountCents],
      );
      return rowCount ? rows[0]?.account_id : undefined;
    });
    if (!accountId) return void response.status(409).json({ id });

    const isClear = (await screen({ terminalId, amountCents })).status === 'clear';
    const isHeld = isClear && (await placeHold({ id, accountId, amountCents })).status === 'held';
    const status = await transaction(async (client) => {
      const { rowCount } = await client.query(
        'SELECT FROM tarjetas.cards WHERE id = $1 AND NOT is_blocked FOR SHARE',
        [cardId],
      );
      const decision = isHeld && rowCount ? 'approved' : 'declined';
      await client.query(`UPDATE tarjetas.payments SET status = $2 WHERE id = $1 AND status = 'started'`, [
        id,
        decision,
      ]);
      return decision;
    });
    response.json({ id, status });
  });
}

function antifraude(app: Express): void {
  app.post('/screenings', async (request, response) => {
    const { terminalId, amountCents } = request.body as Fields;
    const { rowCount } = await pool.query(
      `SELECT FROM antifraude.deny_list WHERE kind = 'terminals' AND id = $1`,
      [terminalId],
    );
    response.json({ status: rowCount || Number(amountCents) > 5_000_00 ? 'fraud' : 'clear' });
  });
}

function cuentas(app: Express): void {
  app.post('/holds', async (request, response) => {
    const { id, accountId, amountCents } = request.body as Fields;
    await transaction(async (client) => {
      const { rowCount } = await client.query(
        `INSERT INTO cuentas.holds (id, account_id, amount_cents, status, expires_at)
         VALUES ($1, $2, $3, 'held', now() + interval '7 days') ON CONFLICT DO NOTHING`,
        [id, accountId, amountCents],
      );
      if (rowCount)
        await client.query('UPDATE cuentas.accounts SET held_cents = held_cents + $2 WHERE id = $1', [
          accountId,
          amountCents,
        ]);
    });
    response.json({ status: 'held' });
  });
}

const app = express().use(express.json());
const roles: Record<string, typeof gateway> = { 'tpv-gateway': gateway, tarjetas, antifraude, cuentas };
roles[role ?? '']?.(app);
app.get('/readyz', (_request, response) => response.json({}));
app.listen(Number(port), '127.0.0.1');
