import { gatewayApi, tarjetasApi } from '@bcps/contracts';
import { route, type Service } from '@bcps/runtime';
import * as policies from './policies.ts';

/** The terminals' door to the bank. It keeps no state, so any replica can take any request. */
export const gateway: Service = {
  name: 'tpv-gateway',
  build({ enforce, peer }) {
    const tarjetas = peer('tarjetas');
    const authorize = enforce(policies.forwarding, tarjetas.operation(tarjetasApi.authorize));
    const reverse = enforce(policies.forwardingReversals, tarjetas.operation(tarjetasApi.reverse));
    const capture = enforce(policies.forwardingCaptures, tarjetas.operation(tarjetasApi.capture));
    const find = enforce(policies.lookingUp, tarjetas.operation(tarjetasApi.findPayment));

    return [
      route(gatewayApi.pay, enforce(policies.accepting, authorize)),
      route(gatewayApi.reverse, enforce(policies.acceptingReversals, reverse)),
      route(gatewayApi.capture, enforce(policies.acceptingCaptures, capture)),
      route(gatewayApi.findPayment, enforce(policies.reading, find)),
    ];
  },
};
