#!/bin/sh
#SBATCH --job-name=in_flight-esywtdkfww
#SBATCH --chdir=/recorded/scratch/in_flight-jx4sf7j3r7/attempts/esywtdkfww
#SBATCH --output=/recorded/scratch/in_flight-jx4sf7j3r7/attempts/esywtdkfww/batch.out
#SBATCH --error=/recorded/scratch/in_flight-jx4sf7j3r7/attempts/esywtdkfww/batch.err
#SBATCH --open-mode=append
#SBATCH --no-requeue
exec /bin/sh /recorded/scratch/in_flight-jx4sf7j3r7/wrapper.sh job esywtdkfww
