export const EXIT_STATUS = { held: 0, failed: 1, usage: 2, invalid: 3, interrupted: 130 } as const;

export const exitWith = (status: number): void => void (process.exitCode = status);
