# Build it in samovar's folder: docker build --file deploy/Dockerfile --tag samovar .
ARG BASE=node:22-bookworm-slim

FROM ${BASE} AS build
# The optional packages that `samovar check` asks for, such as "tedious@19.2.2 mongodb@7.10.1".
ARG PACKAGES=""
WORKDIR /build
COPY . .
RUN npm ci \
  && npm pack --pack-destination /build \
  && npm install --global --prefix /opt/samovar ./samovar-*.tgz ${PACKAGES}

FROM ${BASE}
COPY --from=build /opt/samovar /opt/samovar
ENV PATH=/opt/samovar/bin:${PATH} LANG=C.UTF-8
# /etl takes the Kettle files and samovar.yaml. The history is kept in /etl/.samovar.
RUN mkdir -p /etl/.samovar && chown -R 1000:1000 /etl
# This is the base image's user "node". Kubernetes needs the number to know that it is not root.
USER 1000:1000
WORKDIR /etl
EXPOSE 8080
HEALTHCHECK --interval=30s --timeout=10s --start-period=30s \
  CMD ["node", "--eval", "fetch('http://127.0.0.1:8080/health').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["samovar"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8080"]
