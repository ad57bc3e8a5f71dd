FROM python:3.12-slim

COPY pyproject.toml requirements.lock README.md /source/
COPY service /source/service
COPY migrations /source/migrations
RUN pip install --no-cache-dir --constraint /source/requirements.lock '/source[onnx,parquet]' \
    && rm -r /source \
    && useradd --create-home --uid 1000 novikoff

USER novikoff
WORKDIR /home/novikoff
# Numba compiles for the CPU that it finds at start-up, and cannot write beside the package.
ENV NUMBA_CACHE_DIR=/home/novikoff/.cache/numba

EXPOSE 8000
ENTRYPOINT ["novikoff"]
CMD ["serve", "--host", "0.0.0.0"]
