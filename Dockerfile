FROM python:3.11-slim-bookworm

# cpu, or cuda for PyPI's own torch, which brings the CUDA libraries with it.
ARG DEVICE=cpu

ENV PATH=/opt/slicescope/bin:$PATH \
    SLICESCOPE_HOME=/data \
    SLICESCOPE_HOST=0.0.0.0 \
    SLICESCOPE_PORT=8501 \
    HOME=/data \
    NUMBA_CACHE_DIR=/data/cache/numba \
    NUMBA_CPU_NAME=generic

WORKDIR /src
COPY requirements.txt ./
# The pins are in the constraints file.
# hadolint ignore=DL3013
RUN python -m venv /opt/slicescope \
    && case "$DEVICE" in \
         cpu) index="--index-url=https://download.pytorch.org/whl/cpu" ;; \
         cuda) index="" ;; \
         *) echo "DEVICE must be cpu or cuda" >&2; exit 1 ;; \
       esac \
    && pip install --no-cache-dir ${index:+"$index"} "$(grep '^torch==' requirements.txt)"

COPY . ./
# Numba knows a source by its exact time, and an image's layers keep only whole seconds.
RUN pip install --no-cache-dir --constraint requirements.txt . \
    && find /opt/slicescope \( -path '*/umap/*.py' -o -path '*/pynndescent/*.py' \) -exec touch -d 2000-01-01 {} + \
    && python -m compileall -q /opt/slicescope/lib/python3.11/site-packages/umap \
         /opt/slicescope/lib/python3.11/site-packages/pynndescent \
    && useradd --uid 10001 --home-dir /data --no-create-home slicescope \
    && install -d -o slicescope /data

WORKDIR /data
USER 10001
# A new volume starts as a copy of /data, and so with UMAP compiled.
RUN python -c "from engine.latent.background import compile_umap; compile_umap()"
VOLUME /data

EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=10s --start-period=60s CMD ["python", "-m", "app.health"]
CMD ["slicescope", "app", "--no-browser"]
