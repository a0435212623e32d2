# docker build --target SERVICE --tag gofer-SERVICE .
ARG PYTHON=python:3.13.18-slim-trixie

FROM ${PYTHON} AS build
ENV UV_NO_CACHE=1 UV_COMPILE_BYTECODE=1 UV_PYTHON_DOWNLOADS=never
RUN pip install --no-cache-dir --disable-pip-version-check uv==0.14.0 && uv venv /opt/gofer
WORKDIR /source
COPY pyproject.toml requirements.txt README.md LICENSE ./
RUN uv pip install --python /opt/gofer --constraints requirements.txt \
    --requirements pyproject.toml --extra 1password --extra aws --extra azure
COPY . .
# This builds the Studio too, with a Node that it fetches for the purpose.
RUN uv pip install --python /opt/gofer --no-deps .

FROM ${PYTHON} AS base
# tini collects the processes that a browser or a sandbox leaves behind.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libatomic1 tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /tmp --no-create-home gofer \
    && install -d -o gofer -g gofer -m 0700 /var/lib/gofer
COPY --from=build /opt/gofer /opt/gofer
ENV PATH=/opt/gofer/bin:$PATH HOME=/tmp GOFER_HOST=0.0.0.0 GOFER_MONITOR_PORT=9464
EXPOSE 9464
USER 10001:10001
ENTRYPOINT ["tini", "--", "gofer"]

FROM base AS vault
CMD ["serve", "vault"]

FROM base AS llm-gateway
CMD ["serve", "llm-gateway"]

FROM base AS sandboxing
USER root
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
    bubblewrap fonts-dejavu-core fonts-liberation fonts-wqy-microhei \
    && rm -rf /var/lib/apt/lists/*
USER 10001:10001

FROM sandboxing AS orchestrator
CMD ["serve", "orchestrator"]

FROM sandboxing AS browser-worker
USER root
RUN apt-get update \
    && apt-get install -y --no-install-recommends chromium-headless-shell \
    && rm -rf /var/lib/apt/lists/*
USER 10001:10001
CMD ["serve", "browser-worker"]

FROM base AS api
EXPOSE 8000
CMD ["serve", "api"]
