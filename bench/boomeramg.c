/* Times set-up plus CG to 1e-8 with hypre's BoomerAMG, for the rows amg-total/ of `kryla bench`.
 * Prints a line of JSON for each matrix and each number of levels of aggressive coarsening.
 *
 *     mpirun -n CORES kryla_boomeramg poisson7:128 rough7:100
 */
#include <HYPRE.h>
#include <HYPRE_parcsr_ls.h>
#include <kryla/kryla.h>
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { RUNS = 2 };

typedef struct problem {
    HYPRE_IJMatrix matrix;
    HYPRE_IJVector vectors[2];
    HYPRE_ParCSRMatrix A;
    HYPRE_ParVector b, x;
} problem;

/* Each rank takes a run of the rows. */
static problem distribute(const kryla_csr *csr, int rank, int ranks)
{
    const int *row_start = csr->row_start, *col = csr->col;
    const double *values = csr->values;
    int first = (int)(csr->rows * rank / ranks), last = (int)(csr->rows * (rank + 1) / ranks) - 1;
    problem p;
    HYPRE_IJMatrixCreate(MPI_COMM_WORLD, first, last, first, last, &p.matrix);
    HYPRE_IJMatrixSetObjectType(p.matrix, HYPRE_PARCSR);
    HYPRE_IJMatrixInitialize(p.matrix);
    for (int i = first; i <= last; i++) {
        int length = row_start[i + 1] - row_start[i];
        HYPRE_IJMatrixSetValues(p.matrix, 1, &length, &i, col + row_start[i],
                                values + row_start[i]);
    }
    HYPRE_IJMatrixAssemble(p.matrix);
    HYPRE_IJMatrixGetObject(p.matrix, (void **)&p.A);
    for (int k = 0; k < 2; k++) {
        HYPRE_IJVectorCreate(MPI_COMM_WORLD, first, last, &p.vectors[k]);
        HYPRE_IJVectorSetObjectType(p.vectors[k], HYPRE_PARCSR);
        HYPRE_IJVectorInitialize(p.vectors[k]);
        HYPRE_IJVectorAssemble(p.vectors[k]);
        HYPRE_IJVectorGetObject(p.vectors[k], (void **)(k ? &p.x : &p.b));
    }
    HYPRE_ParVectorSetConstantValues(p.b, 1);
    return p;
}

/* hypre's defaults, with `aggressive` levels of aggressive coarsening. */
static double time_solve(const problem *p, int aggressive, int *iterations, double *residual)
{
    HYPRE_Solver cg, amg;
    HYPRE_ParVectorSetConstantValues(p->x, 0);
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    HYPRE_BoomerAMGCreate(&amg);
    HYPRE_BoomerAMGSetAggNumLevels(amg, aggressive);
    HYPRE_BoomerAMGSetMaxIter(amg, 1);
    HYPRE_BoomerAMGSetTol(amg, 0);
    HYPRE_ParCSRPCGCreate(MPI_COMM_WORLD, &cg);
    HYPRE_ParCSRPCGSetTol(cg, 1e-8);
    HYPRE_ParCSRPCGSetTwoNorm(cg, 1);
    HYPRE_ParCSRPCGSetPrecond(cg, HYPRE_BoomerAMGSolve, HYPRE_BoomerAMGSetup, amg);
    HYPRE_ParCSRPCGSetup(cg, p->A, p->b, p->x);
    HYPRE_ParCSRPCGSolve(cg, p->A, p->b, p->x);
    double seconds = MPI_Wtime() - start;
    HYPRE_ParCSRPCGGetNumIterations(cg, iterations);
    HYPRE_ParCSRPCGGetFinalRelativeResidualNorm(cg, residual);
    HYPRE_ParCSRPCGDestroy(cg);
    HYPRE_BoomerAMGDestroy(amg);
    return seconds;
}

int main(int count, char **names)
{
    int rank, ranks;
    MPI_Init(&count, &names);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    HYPRE_Init();
    for (int k = 1; k < count; k++) {
        kryla_sparse host;
        kryla_error error = {.message = "the matrix must be real"};
        if (kryla_sparse_read(names[k], &host, &error) || host.csr.type != KRYLA_F64) {
            fprintf(stderr, "%s\n", error.message);
            MPI_Abort(MPI_COMM_WORLD, 2);
        }
        problem p = distribute(&host.csr, rank, ranks);
        kryla_sparse_free(&host);
        for (int aggressive = 0; aggressive < 2; aggressive++) {
            double best = INFINITY, residual = 0;
            int iterations = 0;
            for (int run = 0; run < RUNS; run++)
                best = fmin(best, time_solve(&p, aggressive, &iterations, &residual));
            if (rank == 0)
                printf("{\"matrix\": %d, \"aggressive\": %d, \"seconds\": %g, \"iterations\": %d, "
                       "\"converged\": %d, \"version\": \"%s\"}\n",
                       k - 1, aggressive, best, iterations, residual <= 1e-8,
                       HYPRE_RELEASE_VERSION);
        }
        HYPRE_IJMatrixDestroy(p.matrix);
        HYPRE_IJVectorDestroy(p.vectors[0]);
        HYPRE_IJVectorDestroy(p.vectors[1]);
    }
    HYPRE_Finalize();
    return MPI_Finalize();
}
