# Any Debian that has Python 3.11 or later as `python`, with `pip`.
# `make test-image` builds this with buildah, and runs the Compose file's commands in it.
ARG BASE=python:3.12-slim
FROM $BASE

COPY pyproject.toml requirements.lock README.md /source/
COPY service /source/service
COPY migrations /source/migrations
RUN pip install --no-cache-dir --constraint /source/requirements.lock '/source[onnx]' \
    && rm -r /source \
    && useradd --create-home --uid 1000 novikoff \
    && install --directory --owner novikoff /var/cache/novikoff

USER novikoff
WORKDIR /home/novikoff
# Numba cannot write beside the package. On another kind of CPU, it compiles again at start-up.
ENV NUMBA_CACHE_DIR=/var/cache/novikoff
RUN ["python", "-m", "novikoff.server.compiling"]

EXPOSE 8000
ENTRYPOINT ["novikoff"]
CMD ["serve", "--host", "0.0.0.0"]
