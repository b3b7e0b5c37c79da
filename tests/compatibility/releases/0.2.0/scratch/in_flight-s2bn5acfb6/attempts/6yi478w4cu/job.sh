#!/bin/sh
#SBATCH --job-name=in_flight-6yi478w4cu
#SBATCH --chdir=/recorded/scratch/in_flight-s2bn5acfb6/attempts/6yi478w4cu
#SBATCH --output=/recorded/scratch/in_flight-s2bn5acfb6/attempts/6yi478w4cu/batch.out
#SBATCH --error=/recorded/scratch/in_flight-s2bn5acfb6/attempts/6yi478w4cu/batch.err
#SBATCH --open-mode=append
#SBATCH --no-requeue
exec /bin/sh /recorded/scratch/in_flight-s2bn5acfb6/wrapper.sh job 6yi478w4cu
