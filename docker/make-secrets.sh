#!/bin/sh
# Makes the passwords and keys of docker-compose.yaml. A secret that exists is kept.
#
#     make-secrets.sh FOLDER AIRFLOW_USER:GROUP
#
# Each folder in FOLDER is a volume, so that the cluster sees nothing of Airflow's.
set -eu
cd "$1"
mkdir -p airflow servers cluster
chmod 755 airflow servers cluster
umask 077

# Standard input becomes the file, whole or not at all.
write_once() {
    [ ! -e "$1" ] || return 0
    cat >"$1.partial"
    mv "$1.partial" "$1"
}

random_hex() { od -An -v -N"$1" -tx1 /dev/urandom | tr -d ' \n'; }

random_hex 24 | write_once servers/postgres
random_hex 24 | write_once servers/redis
echo "{\"admin\": \"$(random_hex 8)\"}" | write_once airflow/passwords.json

database="airflow:$(cat servers/postgres)@postgres"
write_once airflow/airflow.cfg <<END
[core]
fernet_key = $(head -c 32 /dev/urandom | base64 | tr +/ -_)

[api]
secret_key = $(random_hex 32)

[api_auth]
jwt_secret = $(random_hex 64)

[database]
sql_alchemy_conn = postgresql+psycopg://$database/airflow

[celery]
broker_url = redis://:$(cat servers/redis)@redis/0
result_backend = db+postgresql+psycopg://$database/airflow

[hpc]
ledger_url = postgresql+psycopg://$database/hpc
END

for key in airflow/ssh_key cluster/host_key; do
    [ -e "$key" ] || ssh-keygen -q -t ed25519 -N '' -C '' -f "$key"
done
cp airflow/ssh_key.pub cluster/authorized_keys
chmod 644 cluster/authorized_keys
echo "cluster $(cat cluster/host_key.pub)" | write_once airflow/known_hosts
chown -R "$2" airflow
