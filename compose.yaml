# docker compose run --rm --build statlabs grade ridge
services:
  statlabs:
    build: .
    init: true
    network_mode: none
    volumes:
      - type: bind
        source: ${COURSE:-.}
        target: /course
