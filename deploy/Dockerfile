# From the root of the repository: docker build -f deploy/Dockerfile -t assay .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY cmd cmd
COPY examples examples
COPY internal internal
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags="-s -w ${VERSION:+-X assay/internal/app.Version=$VERSION}" -o /out/assay ./cmd/assay && mkdir -m 0700 /out/data

# The base has certificates, a /tmp and a user, and no shell.
FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/assay /usr/local/bin/assay
COPY --from=build --chown=65532:65532 /out/data /data
ENV ASSAY_DATA_DIR=/data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["/usr/local/bin/assay"]
CMD ["serve", "--addr", "0.0.0.0:8000"]
