ARG BASE=debian:12-slim
FROM $BASE
COPY --chown=65534:65534 persistence.pl /
CMD ["perl", "/persistence.pl"]
