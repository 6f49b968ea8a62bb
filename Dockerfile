# The image runs as user 10001, writes only to /data and /tmp, holds the weights, and is healthy when /readyz
# answers 200. Weights that you put in deploy/weights/ are used in place of a download.
#
# BASE is any Debian image with Python 3.11 to 3.14 and its venv module.
# EXTRAS=heic adds the reader for iPhones' photos.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE} AS build
ARG EXTRAS=""
WORKDIR /source
COPY . .
RUN python3 -m venv /opt/rdlrr \
    && /opt/rdlrr/bin/pip install --no-cache-dir --constraint requirements.lock ".${EXTRAS:+[$EXTRAS]}"
# Downloads the weights that deploy/weights lacks, and fails unless all are their makers' own.
RUN cp -r deploy/weights /opt/rdlrr/weights \
    && RDLRR_CACHE_DIR=/opt/rdlrr/weights /opt/rdlrr/bin/rdlrr models \
    && chmod -R a+rX /opt/rdlrr/weights

FROM ${BASE}
RUN useradd --uid 10001 --no-create-home --home-dir /data --shell /usr/sbin/nologin rdlrr \
    && install -d -m 0700 -o rdlrr -g rdlrr /data
COPY --from=build /opt/rdlrr /opt/rdlrr
ENV PATH=/opt/rdlrr/bin:${PATH} \
    PYTHONUNBUFFERED=1 \
    RDLRR_DATA_DIR=/data \
    RDLRR_MODEL_DIR=/opt/rdlrr/weights \
    RDLRR_CACHE_DIR=/tmp/rdlrr
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=5m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/readyz'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["rdlrr"]
CMD ["serve", "--host", "0.0.0.0"]
