# A worker's image, for tasks that need more than Node, bash and Python 3. Copy this file and add to it.
# It holds no Millrace code and needs no command: a worker fetches its bundle and your project when it starts.
FROM public.ecr.aws/docker/library/node:24-bookworm

RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/python
ENV PATH=/opt/python/bin:$PATH

# RUN pip install --no-cache-dir dbt-core dbt-postgres
