# A one-node Slurm cluster behind sshd, with what the example experiments need.
FROM debian:bookworm-slim

RUN apt-get update \
    && DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends \
        munge slurmctld slurmd slurm-client openssh-server procps python3 gcc libc6-dev openmpi-bin libopenmpi-dev \
    && rm -rf /var/lib/apt/lists/* /etc/ssh/ssh_host_* /etc/munge/munge.key \
    && mkdir -p /run/sshd \
    && useradd --create-home --shell /bin/bash --password '*' demo

ENV SLURM_CONF=/var/lib/cluster/slurm.conf
COPY start.sh /start.sh
CMD ["bash", "/start.sh", "/var/lib/cluster", "/secrets/cluster", "demo", "0.0.0.0:22", "6817", "6818"]
