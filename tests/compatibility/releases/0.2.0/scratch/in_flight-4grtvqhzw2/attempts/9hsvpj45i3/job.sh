#!/bin/sh
#SBATCH --job-name=in_flight-9hsvpj45i3
#SBATCH --chdir=/recorded/scratch/in_flight-4grtvqhzw2/attempts/9hsvpj45i3
#SBATCH --output=/recorded/scratch/in_flight-4grtvqhzw2/attempts/9hsvpj45i3/batch.out
#SBATCH --error=/recorded/scratch/in_flight-4grtvqhzw2/attempts/9hsvpj45i3/batch.err
#SBATCH --open-mode=append
#SBATCH --no-requeue
exec /bin/sh /recorded/scratch/in_flight-4grtvqhzw2/wrapper.sh job 9hsvpj45i3
