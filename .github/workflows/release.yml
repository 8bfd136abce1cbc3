# Tests, builds and publishes a release when its tag is pushed. See docs/development/releasing.md.
name: Release

on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+"]

# Only the jobs that publish get more, and those compile nothing.
permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - name: Check that the tag names this version
        run: |
          grep --line-regexp --fixed-strings "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
          grep --line-regexp --fixed-strings "## ${GITHUB_REF_NAME#v}" CHANGELOG.md
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: .ci/run

  build-mac:
    runs-on: macos-15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - run: scripts/cross
      - name: Check that the component starts
        run: |
          echo '{"jsonrpc":"2.0","id":1,"method":"ping"}' |
            target/aarch64-apple-darwin/release/audiobookshelf-mcp | grep '"result"'
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: mac
          path: target/*-apple-darwin/release/audiobookshelf-mcp
          if-no-files-found: error

  pack:
    needs: build-mac
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: mamba-org/setup-micromamba@d7c9bd84e824b79d2af72a2d4196c7f4300d3476
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: mac
          path: target
      - run: scripts/cross
      - run: scripts/dist {x86_64,aarch64}-{unknown-linux-musl,apple-darwin} x86_64-pc-windows-gnu
      - name: Lay out the image and the release notes
        run: |
          for target in {x86_64,aarch64}-unknown-linux-musl; do
            scripts/image-files "target/$target/release/audiobookshelf-mcp" "$target" image
          done
          # An artifact keeps neither file modes nor empty directories.
          tar --create --file image.tar Dockerfile image
          awk -v heading="## ${GITHUB_REF_NAME#v}" '/^## / { on = $0 == heading; next } on' CHANGELOG.md >notes.md
      - uses: actions/upload-artifact@043fb46d1a93c77aae656e7c1c64a875d1fc6a0a # v7.0.1
        with:
          name: release
          path: |
            dist
            image.tar
            notes.md
          if-no-files-found: error

  publish-files:
    needs: [test, pack]
    runs-on: ubuntu-24.04
    permissions:
      attestations: write
      contents: write
      id-token: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
      - uses: actions/attest-build-provenance@a2bbfa25375fe432b6a289bc6b6cd05ecd0c4c32 # v4.1.0
        with:
          subject-checksums: dist/SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --verify-tag --notes-file notes.md
        env:
          GH_TOKEN: ${{ github.token }}

  publish-image:
    needs: [test, pack]
    runs-on: ubuntu-24.04
    permissions:
      packages: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
      - uses: docker/setup-buildx-action@bb05f3f5519dd87d3ba754cc423b652a5edd6d2c # v4.2.0
      - uses: docker/login-action@dbcb813823bdd20940b903addbd779551569679f # v4.6.0
        with:
          registry: ghcr.io
          username: ${{ github.actor }}
          password: ${{ github.token }}
      - name: Build and push the image that the registry entry names
        run: |
          tar --extract --file image.tar
          image=$(jq --raw-output '.packages[] | select(.registryType == "oci").identifier' dist/server.json)
          docker buildx build . --push --platform linux/amd64,linux/arm64 --build-context files=image \
            --tag "$image" --tag "${image%:*}:latest" --sbom=true --provenance=mode=max \
            --label "io.modelcontextprotocol.server.name=$(jq --raw-output .name dist/server.json)" \
            --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"

  # The package downloads the program from the release, so that must exist first.
  publish-npm:
    needs: publish-files
    runs-on: ubuntu-24.04
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
      - uses: actions/setup-node@820762786026740c76f36085b0efc47a31fe5020 # v7.0.0
        with:
          node-version: 24
      - run: npm publish ./dist/audiobookshelf-mcp-npm-package.tgz --access public --provenance

  # The registry checks that each package exists and carries the entry's name.
  publish-registry-entry:
    needs: [publish-image, publish-npm]
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      id-token: write
    steps:
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          name: release
      - name: Publish with the registry's own tool
        working-directory: dist
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download v1.8.1 --repo modelcontextprotocol/registry --pattern mcp-publisher_linux_amd64.tar.gz
          tar --extract --file mcp-publisher_linux_amd64.tar.gz mcp-publisher
          ./mcp-publisher login github-oidc
          ./mcp-publisher publish
