# From the repository's root: docker build -f deploy/Dockerfile -t stanchion .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w" -o /image/stanchion ./cmd/stanchion \
    && install -d -m 1777 /image/tmp \
    && install -d -m 0700 -o 65532 -g 65532 /image/data \
    && install -D -m 0644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt

FROM scratch
COPY --from=build /image/ /
USER 65532:65532
ENV STANCHION_DATA=/data STANCHION_LISTEN=:8080 STANCHION_ADMIN_LISTEN=:8081
VOLUME /data
EXPOSE 8080 8081
ENTRYPOINT ["/stanchion"]
CMD ["demo"]
