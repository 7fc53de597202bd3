// A module of its own, so that the SDK is loaded only on demand and its CommonJS exports survive bundling.
export { NodeSDK } from '@opentelemetry/sdk-node';
