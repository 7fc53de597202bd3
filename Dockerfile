FROM node:24-slim AS build
WORKDIR /app
# The lockfile alone first, so that a change to the source downloads nothing again.
COPY pnpm-lock.yaml pnpm-workspace.yaml .pnpmfile.cjs ./
RUN npx --yes pnpm@10 fetch
COPY . .
RUN CI=true npx --yes pnpm@10 install --frozen-lockfile --offline \
  && mkdir /image \
  && cp -r --parents package.json dist lessons lab/migrations services/*/migrations /image \
  && chmod -R a+rX /image

# Everything is bundled, so the image has no node_modules. It runs any of:
#   node dist/tarjetas.js        a service by itself, as in production (likewise the other three)
#   node dist/host.js tarjetas   a service under the lab
#   node dist/lab.js             the lab and its console
FROM node:24-slim
ENV NODE_ENV=production HOST=0.0.0.0
WORKDIR /app
COPY --from=build /image .
USER node
CMD ["node", "dist/bcps.js", "--help"]
