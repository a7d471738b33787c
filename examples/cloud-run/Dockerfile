# Build from the top of a gcedrift checkout:
#   docker build --platform linux/amd64 -f examples/cloud-run/Dockerfile -t IMAGE .
FROM golang:1.26 AS build
WORKDIR /src
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -o /gcedrift ./cmd/gcedrift

FROM debian:stable-slim
RUN apt-get update \
 && apt-get install --yes --no-install-recommends ca-certificates curl git \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --create-home --uid 1000 --user-group gcedrift
COPY --from=build /gcedrift /usr/local/bin/
COPY examples/cron/nightly-scan.sh examples/cloud-run/job.sh /usr/local/bin/
USER gcedrift
ENTRYPOINT ["job.sh"]
