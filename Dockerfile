FROM rust:1.95-slim-trixie AS build
WORKDIR /src
COPY . .
RUN scripts/build \
    && install -D target/release/audiobookshelf-mcp /out/usr/local/bin/audiobookshelf-mcp \
    && install -D -m 644 LICENSE /out/usr/share/doc/audiobookshelf-mcp/LICENSE \
    && scripts/notices >/out/usr/share/doc/audiobookshelf-mcp/THIRD-PARTY-NOTICES \
    && install -d -m 700 /volume/state

# glibc, libgcc and CA roots, with no shell.
FROM gcr.io/distroless/cc-debian13:nonroot
COPY --from=build /out/ /
# A new volume takes its owner and mode from this directory.
COPY --from=build --chown=65532:65532 /volume/ /
ENV MCP_STATE_DIR=/state
VOLUME /state
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/audiobookshelf-mcp"]
