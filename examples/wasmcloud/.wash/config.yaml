# For `wash dev`. docs/guide/hosts.md has the steps.
build:
  # The component is already built, but wash requires a command.
  command: exit 0
  component_path: audiobookshelf_mcp.wasm

dev:
  # Without this, wash listens on every network interface.
  address: 127.0.0.1:8080
  volumes:
    - host_path: state
      guest_path: /state

workload:
  # Without this list, wash lets the component reach every host.
  allowedHosts:
    # The origin of AUDIOBOOKSHELF_URL, with its port if it has one.
    - https://abs.example.com
    # Add the origin of each SPEECH_<NAME>_URL, of TRANSCRIPTION_URL, and of each of MCP_FETCH_HOSTS.
    # For sign-in through OpenID, also add that of AUDIOBOOKSHELF_PUBLIC_URL.
  environment:
    secretFrom: [settings]

secrets:
  settings:
    file: settings.env
