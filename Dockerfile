# On Alpine, the program is linked statically.
FROM rust:1.95-alpine AS build
# hadolint ignore=DL3018
RUN apk add --no-cache bash musl-dev
WORKDIR /src
COPY . .
RUN scripts/build && scripts/image-files target/release/audiobookshelf-mcp "$(rustc --print host-tuple)" /out

# A release has its programs already, and replaces this stage with --build-context files=DIRECTORY.
FROM scratch AS files
COPY --from=build /out/ /

FROM scratch
ARG TARGETARCH
COPY --from=files /$TARGETARCH/root/ /
# A new volume takes its owner and mode from this directory.
COPY --from=files --chown=65532:65532 /$TARGETARCH/volume/ /
ENV MCP_STATE_DIR=/state
VOLUME /state
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/audiobookshelf-mcp"]
