import express, { type RequestHandler } from 'express';
import { projectFile } from '../paths.ts';

const HEADERS = {
  'Content-Security-Policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
  ].join('; '),
  'Cross-Origin-Resource-Policy': 'same-origin',
  'X-Frame-Options': 'DENY',
  'X-Content-Type-Options': 'nosniff',
  'Referrer-Policy': 'same-origin',
  'Cache-Control': 'no-cache',
};

/** Nothing from the lab may be framed or embedded, and its page may load nothing from anywhere else. */
export const confine: RequestHandler = (_request, response, next) => {
  response.set(HEADERS);
  next();
};

/** The console's bundle. It holds no data, so it needs no token. */
export const page = (): RequestHandler =>
  express.static(projectFile('dist/console'), { cacheControl: false });
