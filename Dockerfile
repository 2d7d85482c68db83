FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/wetink && /opt/wetink/bin/pip install --no-cache-dir -c constraints.txt .

FROM python:3.11-slim
RUN useradd --system --create-home wetink && install -d -o wetink -m 700 /state
COPY --from=build /opt/wetink /opt/wetink
ENV PATH=/opt/wetink/bin:$PATH WETINK_STATE_DIR=/state WETINK_PORT=8737
USER wetink
VOLUME /state
EXPOSE 8737
HEALTHCHECK CMD ["python", "-c", "import os, urllib.request as r; r.build_opener(r.ProxyHandler({})).open(f\"http://127.0.0.1:{os.environ['WETINK_PORT']}/health\")"]
ENTRYPOINT ["wetink"]
CMD ["serve", "--hosted", "--host", "0.0.0.0"]
