/* ic0-* and ilu0-*. The analysis covers the factorisation and both triangular solves, as Kryla's
 * does. It finds levels, without which a block solve takes several times as long. */
#include "factors.h"

static const factor_calls *calls_of(const factor_job *f)
{
    return f->block > 1 ? &block_factor_calls : &scalar_factor_calls;
}

static void restore_values(void *job)
{
    const factor_job *f = job;
    MUST(cudaMemcpyAsync(f->values, f->A.values, f->p->host.nnz * sizeof(double),
                         cudaMemcpyDeviceToDevice, f->p->stream));
}

static void renew_analysis(void *job)
{
    factor_job *f = job;
    if (f->state)
        calls_of(f)->destroy(f);
    restore_values(f);
    calls_of(f)->create(f);
}

static void try_policy(factor_job *f, cusparseSolvePolicy_t policy, factor_step timed,
                       const kryla_dense *want)
{
    void (*const prepare[FACTOR_STEPS])(void *) = {renew_analysis, restore_values, NULL};
    double seconds = 0;
    f->policy = policy;
    for (factor_step step = ANALYSE; step < FACTOR_STEPS; step++) {
        if (step == timed) {
            seconds = peer_time(f->p, prepare[step], calls_of(f)->steps[step], f, 1);
            continue;
        }
        if (prepare[step])
            prepare[step](f);
        calls_of(f)->steps[step](f);
    }
    kryla_dense x = host_zeros(KRYLA_F64, want->rows, 1);
    peer_download(f->p, f->vectors[2], &x);
    peer_offer(f->p, f->block > 1 ? "cuSPARSE BSR" : "cuSPARSE CSR", seconds, f->A.bytes,
               host_distance(&x, want), 1e-10);
    free(x.values);
}

static void run_step(peer *p, bool is_cholesky, factor_step timed)
{
    peer_read_matrix(p);
    if (is_complex(p->host.csr.type))
        return;
    factor_job f = {.p = p, .is_cholesky = is_cholesky, .block = MAX(p->host.block, 1)};
    f.A = f.block > 1 ? peer_bsr(p) : peer_csr(p);
    f.rows = (int)(p->host.csr.rows / f.block);
    f.values = peer_array(p, NULL, p->host.nnz, sizeof(double));
    kryla_dense want = host_random(KRYLA_F64, p->host.csr.rows, 1);
    if (!p->ilu0_load.values)
        p->ilu0_load = host_ilu0_product(&p->host, &want);
    for (size_t k = 0; k < COUNT(f.vectors); k++)
        f.vectors[k] = peer_upload(p, &p->ilu0_load);
    MUST(cusparseCreateMatDescr(&f.general));
    try_policy(&f, CUSPARSE_SOLVE_POLICY_USE_LEVEL, timed, &want);
    if (f.block == 1 && timed == COMPUTE) /* the scalar solves do not depend on the policy */
        try_policy(&f, CUSPARSE_SOLVE_POLICY_NO_LEVEL, timed, &want);
    calls_of(&f)->destroy(&f);
    MUST(cusparseDestroyMatDescr(f.general));
    MUST(cusparseDestroySpMat(f.A.handle));
    free(want.values);
}

void peer_ic0_analyse(peer *p)
{
    run_step(p, true, ANALYSE);
}

void peer_ic0_factor(peer *p)
{
    run_step(p, true, COMPUTE);
}

void peer_ic0_apply(peer *p)
{
    run_step(p, true, APPLY);
}

void peer_ilu0_analyse(peer *p)
{
    run_step(p, false, ANALYSE);
}

void peer_ilu0_factor(peer *p)
{
    run_step(p, false, COMPUTE);
}

void peer_ilu0_apply(peer *p)
{
    run_step(p, false, APPLY);
}
