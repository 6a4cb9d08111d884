ARG NODE_VERSION=24

# The full image has the compiler that better-sqlite3 needs when no prebuilt binary can be fetched.
FROM node:${NODE_VERSION}-bookworm AS build
WORKDIR /app
COPY package.json package-lock.json ./
# Our own `prepare` script needs the sources, which come later so that this layer stays cached.
RUN npm ci --ignore-scripts && npm rebuild better-sqlite3
COPY tsconfig.json ./
COPY src src
RUN npm run build && npm prune --omit=dev --ignore-scripts

FROM node:${NODE_VERSION}-bookworm-slim
# For the mirrors of the projects' repositories. Node has its own list of CAs, but git uses the system's.
RUN apt-get update \
  && apt-get install -y --no-install-recommends ca-certificates git openssh-client \
  && rm -rf /var/lib/apt/lists/*
# Without a fixed threshold, glibc keeps the memory of downloaded files for good.
ENV NODE_ENV=production MALLOC_MMAP_THRESHOLD_=131072
WORKDIR /app
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/dist dist
COPY package.json ./
COPY prompts prompts
COPY locales locales
COPY templates templates
COPY examples examples
COPY config/youtrack-app config/youtrack-app
# The data folder holds the queue, the tables and the mirrors.
RUN install -d -m 700 -o node -g node /data

# The image's `node` user, by number so that Kubernetes can tell that it is not root.
USER 1000:1000
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=5s --start-period=15s \
  CMD ["node", "-e", "fetch('http://127.0.0.1:8080/healthz').then((reply) => process.exit(reply.ok ? 0 : 1), () => process.exit(1))"]
ENTRYPOINT ["node", "/app/dist/cli/main.js"]
CMD ["serve", "--host", "0.0.0.0", "--data-dir", "/data", "--config", "/etc/issue-triage/issue-triage.yaml"]
