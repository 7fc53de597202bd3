import http from 'k6/http';
import { retryAfterMsOf, type Wire } from './wire.ts';

export const k6Wire: Wire = async ({ method, url, body, headers, timeoutMs, name }) => {
  const response = await http.asyncRequest(method, url, body === undefined ? null : JSON.stringify(body), {
    headers: { 'Content-Type': 'application/json', ...headers },
    timeout: Math.ceil(timeoutMs),
    tags: { name },
  });
  return {
    status: response.status,
    body: typeof response.body === 'string' ? response.body : '',
    retryAfterMs: retryAfterMsOf(response.headers['Retry-After']),
  };
};
