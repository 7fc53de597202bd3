import { readConfig } from './config.ts';
import { startService, type RunningService, type Service, type ServiceOptions } from './service.ts';
import { createLogger } from './telemetry/logs.ts';
import { tracingFromEnvironment } from './telemetry/tracing.ts';

/** Makes the service this process's whole job: configured by the environment, and drained by SIGTERM. */
export async function runService(
  service: Service,
  options: Pick<ServiceOptions, 'enforce' | 'tracing'>,
): Promise<RunningService> {
  const fail = (error: unknown): never => {
    createLogger(service.name, 'fatal').fatal(error instanceof Error ? error.message : String(error));
    process.exit(1);
  };
  try {
    const tracing = options.tracing ?? (await tracingFromEnvironment(service.name));
    const running = await startService(service, { ...options, tracing, config: readConfig(service.name) });
    running.ready.catch(fail);

    let stopped: Promise<never> | undefined;
    const stop = (): Promise<never> => (stopped ??= running.stop().then(() => process.exit(0), fail));
    for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => void stop());
    return { ...running, stop };
  } catch (error) {
    return fail(error);
  }
}
