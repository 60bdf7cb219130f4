# NEVER BUILT: this file has only been parsed. See docs/deployment.md.
#
# From the repository's root:   docker build -f deploy/Dockerfile --target flink -t tersely-flink .
#
#   worker     Tersely with its models, and Beam's boot program: for any runner that starts containers
#   flink      that, Flink and Beam's job server: for job manager, task managers and driver alike
#   dataflow   that, and the flex template's launcher

# Beam's version is that of constraints.txt, and Flink's that of the Makefile.
FROM apache/beam_python3.11_sdk:2.78.0 AS beam
FROM flink:1.20.5-java17 AS flink-release
# Google tags this image only by date, and retires old ones.
FROM gcr.io/dataflow-templates-base/python311-template-launcher-base:latest AS launcher

FROM maven:3.9-eclipse-temurin-17 AS job-server
COPY deploy/flink/pom.xml /source/pom.xml
RUN mvn --batch-mode --quiet --file /source/pom.xml package -Dtarget=/opt/job-server

FROM python:3.11-slim-bookworm AS worker
ARG EXTRAS=aws,gcp
# There is a worker process for each core, so each gets one thread. Boot would otherwise make a virtual environment.
ENV TERSELY_HOME=/opt/tersely/home \
    OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1 NUMBA_NUM_THREADS=1 RAYON_NUM_THREADS=1 \
    RUN_PYTHON_SDK_IN_DEFAULT_ENVIRONMENT=1
COPY --from=beam /opt/apache/beam /opt/apache/beam
WORKDIR /opt/tersely/source
COPY LICENSE NOTICE README.md constraints.txt pyproject.toml ./
COPY cli cli
COPY pipelines pipelines
COPY schemas schemas
COPY tersely tersely
COPY transforms transforms
# The shipped models are in the wheel. `download` adds the parser and WordNet, and compiles the decoders.
RUN pip install --no-cache-dir --constraint constraints.txt ".[${EXTRAS}]" && tersely download
WORKDIR /data
ENTRYPOINT ["/opt/apache/beam/boot"]

FROM worker AS dataflow
COPY --from=launcher /opt/google/dataflow/python_template_launcher /opt/google/dataflow/python_template_launcher
COPY deploy/dataflow/launcher.py /opt/tersely/launcher.py
# Dataflow starts the launcher by its path, so the entry point stays the workers'.
ENV FLEX_TEMPLATE_PYTHON_PY_FILE=/opt/tersely/launcher.py

FROM worker AS flink
ENV JAVA_HOME=/opt/java/openjdk FLINK_HOME=/opt/flink
ENV PATH="${FLINK_HOME}/bin:${JAVA_HOME}/bin:${PATH}"
COPY --from=flink-release /opt/java/openjdk /opt/java/openjdk
COPY --from=flink-release --chown=9999:9999 /opt/flink /opt/flink
COPY --from=job-server /opt/job-server /opt/job-server
COPY deploy/flink/config.yaml /opt/flink/conf/config.yaml
RUN useradd --uid 9999 --create-home tersely && chown -R 9999 "${TERSELY_HOME}" /data
USER 9999
ENTRYPOINT []
CMD ["tersely", "--help"]
