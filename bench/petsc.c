/* Times Kryla beside PETSc, and the plug-in beside the C API: by CPU time, or on a GPU by wall
 * time. Prints a line of JSON for each of the matrices, which must be Hermitian and definite.
 * With -plugin_only, PETSc's own product and CG run just once, for the check.
 *
 *     kryla_petsc_bench -dll_append libkryla_petsc.so -matrices poisson7:100,my.mtx
 */
#include <kryla/kryla.h>
#include <petscksp.h>
#include <time.h>

#define TYPE (PetscDefined(USE_COMPLEX) ? KRYLA_C128 : KRYLA_F64)
#define KRYLA(call) \
    PetscCheck(!(call), PETSC_COMM_SELF, PETSC_ERR_LIB, "%s", kryla_last_error(c->ctx))

enum { REPEATS = 5, PLUGIN_REPEATS = 25, PRODUCTS = 20, ITERATIONS = 40 };
enum { OWN_PRODUCT, OUR_PRODUCT, OWN_CG, OUR_CG, PLUGIN_CG, RUNS };

typedef struct contest {
    kryla_context *ctx;
    kryla_device_info device;
    PetscBool is_plugin_only;
    kryla_matrix *A;
    kryla_vector *b, *y;
    kryla_solver *solver;
    Mat mat, fastest; /* AIJ, and the one of PETSc's formats that multiplies fastest */
    Vec host_b, results[RUNS];
    KSP own, plugin;
} contest;

static double seconds_now(const contest *c)
{
    return c->device.is_gpu ? MPI_Wtime() : (double)clock() / CLOCKS_PER_SEC;
}

static PetscErrorCode make_ksp(Mat mat, KSPType type, KSP *ksp)
{
    PC pc;
    PetscFunctionBeginUser;
    PetscCall(KSPCreate(PETSC_COMM_SELF, ksp));
    PetscCall(KSPSetOperators(*ksp, mat, mat));
    PetscCall(KSPSetType(*ksp, type));
    PetscCall(KSPGetPC(*ksp, &pc));
    PetscCall(PCSetType(pc, PCJACOBI));
    PetscCall(KSPSetNormType(*ksp, KSP_NORM_UNPRECONDITIONED));
    PetscCall(KSPSetTolerances(*ksp, 0, 0, PETSC_DEFAULT, ITERATIONS));
    PetscFunctionReturn(0);
}

static PetscErrorCode choose_format(contest *c, int block)
{
    const MatType types[] = {MATSEQAIJ, MATSEQSELL, MATSEQBAIJ};
    clock_t best = 0;
    PetscFunctionBeginUser;
    PetscCall(MatSetBlockSize(c->mat, PetscMax(block, 1)));
    for (int k = 0; k < (c->is_plugin_only ? 1 : block > 1 ? 3 : 2); k++) {
        Mat tried;
        PetscCall(MatConvert(c->mat, types[k], MAT_INITIAL_MATRIX, &tried));
        clock_t start = clock();
        for (int product = 0; product < PRODUCTS; product++)
            PetscCall(MatMult(tried, c->host_b, c->results[OWN_PRODUCT]));
        clock_t spent = clock() - start;
        if (k == 0 || spent < best) {
            Mat slower = c->fastest;
            c->fastest = tried;
            tried = slower;
            best = spent;
        }
        PetscCall(MatDestroy(&tried));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode prepare(contest *c, const kryla_csr *csr, int block)
{
    PetscInt rows = (PetscInt)csr->rows;
    const PetscScalar *b;
    char options[64];
    PetscFunctionBeginUser;
    PetscCheck(csr->type == TYPE && sizeof(PetscInt) == sizeof(int32_t), PETSC_COMM_SELF,
               PETSC_ERR_SUP, "This needs a PETSc with the matrix's scalars and 32-bit indices");
    PetscCall(MatCreateSeqAIJWithArrays(PETSC_COMM_SELF, rows, rows, (PetscInt *)csr->row_start,
                                        (PetscInt *)csr->col, (PetscScalar *)csr->values, &c->mat));
    PetscCall(MatCreateVecs(c->mat, NULL, &c->host_b));
    PetscCall(VecSetRandom(c->host_b, NULL));
    for (int k = 0; k < RUNS; k++)
        PetscCall(VecDuplicate(c->host_b, &c->results[k]));
    PetscCall(choose_format(c, block));
    PetscCall(make_ksp(c->fastest, KSPCG, &c->own));
    PetscCall(make_ksp(c->mat, "kryla", &c->plugin));
    KRYLA(kryla_matrix_from_csr(c->ctx, csr, NULL, &c->A));
    PetscCall(VecGetArrayRead(c->host_b, &b));
    KRYLA(kryla_vector_create(c->ctx, TYPE, rows, b, &c->b));
    PetscCall(VecRestoreArrayRead(c->host_b, &b));
    KRYLA(kryla_vector_create(c->ctx, TYPE, rows, NULL, &c->y));
    snprintf(options, sizeof options, "solver=cg precond=jacobi tol=0 maxit=%d", ITERATIONS);
    KRYLA(kryla_solver_create(c->A, options, &c->solver));
    PetscFunctionReturn(0);
}

static PetscErrorCode run(contest *c, int which)
{
    Vec result = c->results[which];
    const PetscScalar *b;
    PetscScalar *x;
    PetscFunctionBeginUser;
    if (which == OWN_PRODUCT) {
        for (int k = 0; k < PRODUCTS; k++)
            PetscCall(MatMult(c->fastest, c->host_b, result));
    } else if (which == OUR_PRODUCT) {
        for (int k = 0; k < PRODUCTS; k++)
            KRYLA(kryla_apply(c->A, c->b, c->y));
        KRYLA(kryla_context_finish(c->ctx));
    } else if (which == OUR_CG) {
        PetscCall(VecGetArrayRead(c->host_b, &b));
        PetscCall(VecGetArray(result, &x));
        KRYLA(kryla_solve_host(c->solver, b, x, NULL) != KRYLA_NOT_CONVERGED);
        PetscCall(VecRestoreArray(result, &x));
        PetscCall(VecRestoreArrayRead(c->host_b, &b));
    } else {
        PetscCall(KSPSolve(which == OWN_CG ? c->own : c->plugin, c->host_b, result));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode check(contest *c)
{
    PetscScalar *y;
    PetscFunctionBeginUser;
    PetscCall(VecGetArray(c->results[OUR_PRODUCT], &y));
    KRYLA(kryla_vector_read(c->y, TYPE, y));
    PetscCall(VecRestoreArray(c->results[OUR_PRODUCT], &y));
    const int pairs[][2] = {{OUR_PRODUCT, OWN_PRODUCT}, {OUR_CG, OWN_CG}, {PLUGIN_CG, OWN_CG}};
    for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(pairs); k++) {
        Vec ours = c->results[pairs[k][0]], own = c->results[pairs[k][1]];
        PetscReal size, error;
        PetscCall(VecNorm(own, NORM_2, &size));
        PetscCall(VecAXPY(ours, -1, own));
        PetscCall(VecNorm(ours, NORM_2, &error));
        PetscCheck(error <= 1e-6 * size, PETSC_COMM_SELF, PETSC_ERR_PLIB,
                   "Run %d differs from PETSc's by %g", pairs[k][0], (double)(error / size));
    }
    PetscFunctionReturn(0);
}

static PetscErrorCode release(contest *c)
{
    PetscFunctionBeginUser;
    kryla_solver_destroy(c->solver);
    kryla_vector_destroy(c->b);
    kryla_vector_destroy(c->y);
    kryla_matrix_destroy(c->A);
    PetscCall(KSPDestroy(&c->own));
    PetscCall(KSPDestroy(&c->plugin));
    for (int k = 0; k < RUNS; k++)
        PetscCall(VecDestroy(&c->results[k]));
    PetscCall(VecDestroy(&c->host_b));
    PetscCall(MatDestroy(&c->fastest));
    PetscCall(MatDestroy(&c->mat));
    PetscFunctionReturn(0);
}

static PetscErrorCode compare(contest *c, const char *name)
{
    kryla_sparse sparse;
    kryla_error error;
    kryla_matrix_info info;
    MatType type;
    double best[RUNS]; /* seconds for each product or iteration */
    PetscFunctionBeginUser;
    PetscCheck(!kryla_sparse_read(name, &sparse, &error), PETSC_COMM_SELF, PETSC_ERR_FILE_READ,
               "%s", error.message);
    PetscCall(prepare(c, &sparse.csr, sparse.block));
    for (int repeat = 0; repeat < (c->is_plugin_only ? PLUGIN_REPEATS : REPEATS); repeat++) {
        for (int which = repeat && c->is_plugin_only ? OUR_CG : 0; which < RUNS; which++) {
            double start = seconds_now(c);
            PetscCall(run(c, which));
            double each = (seconds_now(c) - start) / (which < OWN_CG ? PRODUCTS : ITERATIONS);
            best[which] = repeat ? fmin(best[which], each) : each;
        }
    }
    PetscCall(check(c));
    KRYLA(kryla_matrix_describe(c->A, &info));
    PetscCall(MatGetType(c->fastest, &type));
    printf("{\"format\": \"%s\", \"peer_format\": \"%s\", \"version\": \"%d.%d.%d\", "
           "\"spmv\": [%g, %g], \"cg\": [%g, %g], \"plug-in\": [%g, %g]}\n",
           info.format, type, PETSC_VERSION_MAJOR, PETSC_VERSION_MINOR, PETSC_VERSION_SUBMINOR,
           best[OUR_PRODUCT], best[OWN_PRODUCT], best[OUR_CG], best[OWN_CG],
           ITERATIONS * best[PLUGIN_CG], ITERATIONS * best[OUR_CG]);
    PetscCall(release(c));
    kryla_sparse_free(&sparse);
    PetscFunctionReturn(0);
}

int main(int argc, char **argv)
{
    char *names[32];
    PetscInt count = PETSC_STATIC_ARRAY_LENGTH(names);
    contest *c = &(contest){0};
    PetscCall(PetscInitialize(&argc, &argv, NULL, NULL));
    PetscCall(PetscOptionsGetStringArray(NULL, NULL, "-matrices", names, &count, NULL));
    PetscCall(PetscOptionsGetBool(NULL, NULL, "-plugin_only", &c->is_plugin_only, NULL));
    KRYLA(kryla_context_create(NULL, &c->ctx));
    KRYLA(kryla_context_device(c->ctx, &c->device));
    for (PetscInt k = 0; k < count; k++) {
        PetscCall(compare(c, names[k]));
        PetscCall(PetscFree(names[k]));
    }
    kryla_context_destroy(c->ctx);
    PetscCall(PetscFinalize());
    return 0;
}
