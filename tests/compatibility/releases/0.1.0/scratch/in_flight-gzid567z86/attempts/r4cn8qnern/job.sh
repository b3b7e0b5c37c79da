#!/bin/sh
#SBATCH --job-name=in_flight-r4cn8qnern
#SBATCH --chdir=/recorded/scratch/in_flight-gzid567z86/attempts/r4cn8qnern
#SBATCH --output=/recorded/scratch/in_flight-gzid567z86/attempts/r4cn8qnern/batch.out
#SBATCH --error=/recorded/scratch/in_flight-gzid567z86/attempts/r4cn8qnern/batch.err
#SBATCH --open-mode=append
#SBATCH --no-requeue
exec /bin/sh /recorded/scratch/in_flight-gzid567z86/wrapper.sh job r4cn8qnern
