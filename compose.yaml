# docker compose up -d                            on the CPU
# docker compose --profile gpu up -d slicescope-gpu    on an NVIDIA GPU
x-common: &common
  init: true
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  # Loopback only, for a proxy on this machine. SLICESCOPE_LISTEN=0.0.0.0 opens the port to the network.
  ports: ["${SLICESCOPE_LISTEN:-127.0.0.1}:8501:8501"]
  volumes: ["data:/data"]
  env_file:
    - path: .env
      required: false
  # Time for the runs to be saved.
  stop_grace_period: 30s

services:
  slicescope:
    <<: *common
    build: .

  slicescope-gpu:
    <<: *common
    profiles: [gpu]
    build:
      context: .
      args: {DEVICE: cuda}
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: all, capabilities: [gpu]}

volumes:
  data:
