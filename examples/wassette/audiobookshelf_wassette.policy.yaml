# Wassette reads this file from beside audiobookshelf_wassette.wasm. docs/guide/hosts.md has the steps.
version: "1.0"
description: What audiobookshelf-mcp may reach
permissions:
  network:
    allow:
      # The scheme and host of AUDIOBOOKSHELF_URL. Wassette ignores ports.
      - host: https://abs.example.com
      # Add the same for each SPEECH_<NAME>_URL, for TRANSCRIPTION_URL, and for each of MCP_FETCH_HOSTS.
      # - host: https://api.openai.com
  storage:
    allow:
      # The directory named state, beside this file. It must exist.
      - uri: fs://state
        access: [read, write]
  resources:
    limits:
      memory: 512Mi
