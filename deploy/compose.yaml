# Reads config/issue-triage.yaml and .env of the repository. See docs/deployment.md.
name: issue-triage

services:
  issue-triage:
    build: ..
    image: issue-triage
    restart: unless-stopped
    init: true
    env_file: ../.env
    ports:
      - "8080:8080"
    volumes:
      - ../config:/etc/issue-triage:ro
      # The queue, the tables and the mirrors of the repositories.
      - data:/data
    # The service takes up to 25 s to finish its running jobs.
    stop_grace_period: 30s
    read_only: true
    tmpfs:
      - /tmp
    cap_drop:
      - ALL
    security_opt:
      - no-new-privileges:true
    logging:
      driver: local

volumes:
  data:
