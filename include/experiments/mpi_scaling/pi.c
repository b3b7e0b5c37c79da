/* Integrates 4 / (1 + x^2) from 0 to 1, with the steps dealt out among the ranks. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    long long steps = argc > 1 ? atoll(argv[1]) : 0;
    if (steps < 1) {
        if (rank == 0) fprintf(stderr, "usage: pi STEPS\n");
        MPI_Finalize();
        return 2;
    }

    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime(), width = 1.0 / steps, part = 0, sum = 0;
    for (long long step = rank; step < steps; step += ranks) {
        double x = (step + 0.5) * width;
        part += 4 / (1 + x * x);
    }
    MPI_Reduce(&part, &sum, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    double seconds = MPI_Wtime() - start;

    if (rank == 0) {
        double error = sum * width - 3.14159265358979323846;
        printf("Ranks: %d\nError: %.3e\nSeconds: %.6f\n", ranks, error, seconds);
        puts(-1e-6 < error && error < 1e-6 ? "The result is right" : "The result is wrong");
    }
    MPI_Finalize();
    return 0;
}
