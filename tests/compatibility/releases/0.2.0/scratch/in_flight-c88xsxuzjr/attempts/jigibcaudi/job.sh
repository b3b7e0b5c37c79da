#!/bin/sh
#SBATCH --job-name=in_flight-jigibcaudi
#SBATCH --chdir=/recorded/scratch/in_flight-c88xsxuzjr/attempts/jigibcaudi
#SBATCH --output=/recorded/scratch/in_flight-c88xsxuzjr/attempts/jigibcaudi/batch.out
#SBATCH --error=/recorded/scratch/in_flight-c88xsxuzjr/attempts/jigibcaudi/batch.err
#SBATCH --open-mode=append
#SBATCH --no-requeue
exec /bin/sh /recorded/scratch/in_flight-c88xsxuzjr/wrapper.sh job jigibcaudi
