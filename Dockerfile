# The hub alone. Hosts and workers run on their owners' machines. See docs/operations.md.
FROM node:24-bookworm-slim AS build
WORKDIR /canon
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts
COPY . .
RUN node scripts/build.js programs app

FROM node:24-bookworm-slim
WORKDIR /canon
# Every other library that the hub needs is bundled into dist/.
COPY --from=build /canon/node_modules/better-sqlite3 node_modules/better-sqlite3
COPY --from=build /canon/package.json /canon/LICENSE ./
COPY --from=build /canon/bin bin
COPY --from=build /canon/dist dist
RUN chmod +x bin/canon.js && ln -s /canon/bin/canon.js /usr/local/bin/canon \
  && install -d -o node -g node -m 700 /data /files /backups
USER node
ENV CANON_HOME=/data
VOLUME /data
EXPOSE 7420
HEALTHCHECK CMD ["node", "-e", "fetch('http://127.0.0.1:7420/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["canon", "hub", "--listen", "0.0.0.0"]
