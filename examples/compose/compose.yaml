# Audiobookshelf, and this server beside it. docs/guide/install.md gives the steps.
name: audiobookshelf

services:
  audiobookshelf:
    image: ghcr.io/advplyr/audiobookshelf:latest
    restart: unless-stopped
    ports:
      - "13378:80"
    volumes:
      - ${AUDIOBOOKS:-./audiobooks}:/audiobooks
      - config:/config
      - metadata:/metadata

  mcp:
    build: ../..
    restart: unless-stopped
    depends_on:
      - audiobookshelf
    command: [serve, --listen, "0.0.0.0:8080"]
    # It speaks plain HTTP, so only this machine may connect. Others go through a TLS proxy.
    ports:
      - "127.0.0.1:8080:8080"
    environment:
      AUDIOBOOKSHELF_URL: http://audiobookshelf
      AUDIOBOOKSHELF_PUBLIC_URL: ${AUDIOBOOKSHELF_PUBLIC_URL:-http://localhost:13378}
    # AUDIOBOOKSHELF_API_KEY, MCP_AUTH_TOKEN and any other settings.
    env_file:
      - path: .env
        required: false
    volumes:
      - mcp-state:/state
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  config:
  metadata:
  mcp-state:
