# Serves a checkpoint written by `ionoscore train`. From the root of a checkout that holds the run's folder:
#   docker build -f containers/baseline/Dockerfile --build-arg CHECKPOINT=runs/dcnn/best.safetensors -t dcnn .
ARG BASE=python:3.12-slim
FROM $BASE

WORKDIR /entry
# Give https://download.pytorch.org/whl/cpu for a much smaller image that cannot use a GPU.
ARG PIP_EXTRA_INDEX_URL=
COPY containers/baseline/requirements.txt .
RUN python -m pip install --no-cache-dir -r requirements.txt

COPY --chown=65534:65534 schema/ harness/ baselines/ containers/baseline/serve.py ./
ARG CHECKPOINT=CHECKPOINT-was-not-given
COPY --chown=65534:65534 $CHECKPOINT checkpoint
CMD ["python", "serve.py", "checkpoint"]
