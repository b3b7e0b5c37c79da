#!/bin/sh
#SBATCH --job-name=in_flight-bfjmc5sru8
#SBATCH --chdir=/recorded/scratch/in_flight-nmh58ivdrc/attempts/bfjmc5sru8
#SBATCH --output=/recorded/scratch/in_flight-nmh58ivdrc/attempts/bfjmc5sru8/batch.out
#SBATCH --error=/recorded/scratch/in_flight-nmh58ivdrc/attempts/bfjmc5sru8/batch.err
#SBATCH --open-mode=append
#SBATCH --no-requeue
exec /bin/sh /recorded/scratch/in_flight-nmh58ivdrc/wrapper.sh job bfjmc5sru8
