# Airflow with this provider and Celery. The tag is the version that requirements.txt pins.
FROM apache/airflow:slim-3.3.2-python3.11

USER root
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openssh-client procps \
    && rm -rf /var/lib/apt/lists/*
USER airflow

COPY requirements.txt requirements-dev.txt /tmp/pins/
RUN pip install --no-cache-dir --requirement /tmp/pins/requirements.txt --constraint /tmp/pins/requirements-dev.txt \
    apache-airflow-providers-celery apache-airflow-providers-postgres

COPY --chown=airflow:0 pyproject.toml README.md LICENSE /tmp/source/
COPY --chown=airflow:0 dags /tmp/source/dags
COPY --chown=airflow:0 plugins /tmp/source/plugins
# Without bytecode, every task would compile Airflow anew. Some packages hold files that are not meant to compile.
RUN pip install --no-cache-dir --no-deps /tmp/source \
    && (python -m compileall -qq -j 0 "$(python -c 'import site; print(site.getsitepackages()[0])')" || true)

# A new volume takes its owner and mode from the folder that it covers.
RUN umask 0002 && mkdir -p /opt/airflow/hpc-results /opt/airflow/logs
