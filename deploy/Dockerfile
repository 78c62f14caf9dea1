# From the repository's root: docker build -f deploy/Dockerfile -t newsieve .
FROM python:3.13-slim-trixie AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY stream stream
COPY models models
ARG EXTRAS="registry"
RUN python -m venv /opt/newsieve && /opt/newsieve/bin/pip install --no-cache-dir ".${EXTRAS:+[$EXTRAS]}"

FROM python:3.13-slim-trixie
RUN groupadd --gid 10001 newsieve \
    && useradd --uid 10001 --gid 10001 --no-create-home --shell /usr/sbin/nologin newsieve \
    && install -d -o 10001 -g 10001 /var/cache/newsieve /var/lib/newsieve
COPY --from=build /opt/newsieve /opt/newsieve
COPY deploy/healthcheck.py /opt/healthcheck.py
ENV PATH=/opt/newsieve/bin:$PATH
ENV NUMBA_CACHE_DIR=/var/cache/newsieve
# The language detector unpacks its model there for a moment, and the root may be read-only.
ENV TMPDIR=/var/cache/newsieve
# onnxruntime would otherwise report usage to its vendor, and keep a device identifier on disk.
ENV ORT_DISABLE_TELEMETRY=1
# Every interface, by IPv4 and IPv6.
ENV NEWSIEVE_METRICS_HOST=::
ENV NEWSIEVE_METRICS_PORT=9464
# So that `serve` keeps its state in /var/lib/newsieve.
ENV XDG_DATA_HOME=/var/lib

# Compiled code suits one type of CPU, so a worker makes it in the background and keeps it here.
VOLUME /var/cache/newsieve
USER 10001:10001
EXPOSE 8080 9464
HEALTHCHECK --interval=10s --timeout=8s --start-period=60s CMD ["python", "/opt/healthcheck.py", "/healthz"]
ENTRYPOINT ["newsieve"]
CMD ["worker"]
