export { Peer } from './calling/peer.ts';
export { readConfig, urlVariableOf, type Config } from './config.ts';
export { idFrom, randomId } from './ids.ts';
export type { Job } from './jobs.ts';
export { Database } from './postgres/database.ts';
export { failureOf as postgresFailureOf } from './postgres/failures.ts';
export { migrate } from './postgres/migrate.ts';
export { runService } from './run-service.ts';
export {
  startService,
  type RunningService,
  type Service,
  type ServiceOptions,
  type Toolkit,
} from './service.ts';
export { refuseWebPages } from './serving/browser-guard.ts';
export { httpServerFor } from './serving/http-server.ts';
export { listen, PortTaken } from './serving/listen.ts';
export { problemOf, sendProblem } from './serving/problems.ts';
export { lane, RESPONSE, route, type Route } from './serving/route.ts';
export { BAGGAGE, SPAN, tracingFromEnvironment, type Tracing } from './telemetry/tracing.ts';
