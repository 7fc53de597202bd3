import { enforce } from '../../packages/defences/src/index.ts';
import { readConfig, startService } from '../../packages/runtime/src/index.ts';
import { clientOf } from './http.ts';

/** Runs services in the test's process, through the seams that any host has: `enforce` and the toolkit. */
export function inProcess(without, numbers) {
  const steps = new Map();
  const paused = new Set();
  const rounds = [];

  const gated = (policy, operation, options) => {
    const defences = policy.defences
      .filter(({ name }) => !without.includes(name))
      .map((defence) => ({ ...defence, numbers: { ...defence.numbers, ...numbers[defence.name] } }));
    const step = (deadline, input) =>
      steps.has(policy.name)
        ? steps.get(policy.name)(deadline, input, operation)
        : operation(deadline, input);
    return enforce({ ...policy, defences }, step, options);
  };

  const pausable = (service) => ({
    ...service,
    build: (toolkit) =>
      service.build({
        ...toolkit,
        every(name, intervalMs, round) {
          const job = { name, round };
          rounds.push(job);
          return toolkit.every(name, intervalMs, async (deadline) => {
            return !paused.has(name) && (job.running = round(deadline));
          });
        },
      }),
  });

  return {
    async start(service, env) {
      const config = readConfig(service.name, { PORT: '0', LOG_LEVEL: 'silent', ...env });
      const running = await startService(pausable(service), { config, enforce: gated });
      return { ...running, ...clientOf(running.url) };
    },
    /** Puts `(deadline, input, next) => …` inside all the defences of the policy with this name. */
    intercept: (policy, step) => void steps.set(policy, step),
    /** Stops a background job in every replica, and waits for any round that is under way. */
    async pause(name) {
      paused.add(name);
      await Promise.allSettled(rounds.filter((job) => job.name === name).map((job) => job.running));
    },
    resume: (name) => void paused.delete(name),
    /** One round of a background job now, in every replica at once. */
    runJob: (name, deadline) =>
      Promise.all(rounds.filter((job) => job.name === name).map(({ round }) => round(deadline))),
    reset() {
      steps.clear();
      paused.clear();
    },
  };
}
