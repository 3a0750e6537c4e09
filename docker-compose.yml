services:
  sojourn:
    build: .
    environment:
      DISCORD_TOKEN: ${DISCORD_TOKEN:?put DISCORD_TOKEN in .env}
    volumes:
      - sojourn-data:/data
    init: true
    # Docker backs off: it doubles the delay after each quick failure, up to a minute.
    restart: unless-stopped
    logging:
      options:
        max-size: 10m
        max-file: "3"

volumes:
  sojourn-data:
