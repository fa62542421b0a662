FROM python:3.11-slim-bookworm

# For `fabula backup` and `fabula restore`. Its version matches the server's in compose.yaml.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends postgresql-client-15 \
    && rm -rf /var/lib/apt/lists/*

COPY requirements.txt /source/
RUN pip install --no-cache-dir --requirement /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --no-deps /source

RUN useradd --create-home fabula && install --directory --owner fabula --mode 700 /data /cache
USER fabula
ENV FABULA_DATA=/data FABULA_CACHE=/cache
VOLUME ["/data", "/cache"]
EXPOSE 8000
ENTRYPOINT ["fabula"]
CMD ["serve", "--host", "0.0.0.0"]
