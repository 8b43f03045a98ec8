ARG BASE=python:3.12-slim
FROM $BASE

WORKDIR /entry
COPY requirements.txt .
RUN python -m pip install --no-cache-dir -r requirements.txt

# The entry runs as this user, with no network, and can write only to /tmp. Its weights must be in the image.
COPY --chown=65534:65534 . .
# vendor/ holds the part of ionoscore that `ionoscore.serve` needs.
ENV PYTHONPATH=/entry/vendor
CMD ["python", "model.py"]
