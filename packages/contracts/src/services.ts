/** In the order of their ports. */
export const SERVICE_NAMES = ['tpv-gateway', 'tarjetas', 'antifraude', 'cuentas'] as const;
export type ServiceName = (typeof SERVICE_NAMES)[number];

export const defaultPortOf = (service: ServiceName): number => 4701 + SERVICE_NAMES.indexOf(service);

/** How long a terminal, or a customer's app, waits before it gives up. */
export const CALLER_PATIENCE_MS = 5_000;
