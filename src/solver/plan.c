#include "solver/plan.h"
#include "matrix/split.h"
#include "precond/amg/amg.h"
#include <math.h>

/* Below these many rows Jacobi is done before multigrid is set up; CPR always pays, except on
 * matrices so small that their blocks may be an accident. */
enum { AMG_FROM = 10000, AMG_FROM_ON_GPU = 100000, CPR_FROM = 256 };

/* Multigrid that works makes progress at almost every step. */
enum { MULTIGRID_PATIENCE = 60 };

static void add(plan *p, attempt a)
{
    if (p->count < MAX_ATTEMPTS)
        p->attempts[p->count++] = a;
}

/* From the cheapest method that the symmetry allows to the sturdiest. */
static void add_methods(plan *p, const linop *A, int properties, attempt a, const options *o)
{
    if (o->solver != SOLVER_AUTO) {
        a.solver = o->solver;
        a.why = "as asked";
        add(p, a);
        return;
    }
    const struct {
        bool applies;
        int solver;
        const char *why;
    } methods[] = {
        {properties & KRYLA_HERMITIAN && (A->properties & KRYLA_DEFINITE_DIAGONAL || !as_matrix(A)),
         SOLVER_CG, "the system is Hermitian and may be definite"},
        {properties & KRYLA_HERMITIAN, SOLVER_MINRES, "the system is Hermitian"},
        {properties & KRYLA_SYMMETRIC && !(properties & KRYLA_HERMITIAN), SOLVER_COCG,
         "the system is complex symmetric"},
        {!(properties & KRYLA_HERMITIAN), SOLVER_BICGSTAB, "it needs no symmetry"},
        {true, SOLVER_GMRES, "it is the sturdiest method"},
    };
    for (size_t i = 0; i < COUNT(methods); i++) {
        a.solver = methods[i].solver;
        a.why = methods[i].why;
        if (methods[i].applies)
            add(p, a);
    }
}

bool needs_symmetry(int solver)
{
    return solver == SOLVER_CG || solver == SOLVER_COCG || solver == SOLVER_MINRES;
}

/* A pair that `auto` may try. */
typedef struct route {
    bool applies;
    int solver, precond;
    const char *why;
} route;

/* With a method that was asked for, only the preconditioners that suit it, once each. */
static void add_route(plan *p, attempt a, route r, const options *o)
{
    bool asked = o->solver != SOLVER_AUTO;
    a.solver = asked ? o->solver : r.solver;
    a.precond = r.precond;
    a.why = asked && !p->count ? "as asked" : r.why;
    if (r.precond == PRECOND_AMG || r.precond == PRECOND_CPR)
        a.patience = MULTIGRID_PATIENCE;
    bool is_new = true;
    for (size_t i = 0; i < p->count; i++)
        is_new &= p->attempts[i].solver != a.solver || p->attempts[i].precond != a.precond;
    bool suits = !needs_symmetry(a.solver) || needs_symmetry(r.solver) ||
                 r.precond == PRECOND_JACOBI || r.precond == PRECOND_SCALE;
    if (r.applies && is_new && suits)
        add(p, a);
}

static bool cpr_pays(const matrix *A)
{
    return A->block > 1 && A->base.rows >= CPR_FROM && !type_is_complex(A->base.type) &&
           !(A->base.properties & KRYLA_SYMMETRIC) && has_pressure(A);
}

static bool amg_pays(const matrix *A, const options *o)
{
    bool is_quick = !A->base.ctx->device.traits.cpu && o->solves == SOLVES_ONE;
    return A->base.properties & KRYLA_DEFINITE_DIAGONAL &&
           (A->near_null.data ||
            (A->base.rows >= (is_quick ? AMG_FROM_ON_GPU : AMG_FROM) && is_elliptic(A)));
}

/* From the pair that is usually the fastest to the one that cannot fail. Jacobi and the incomplete
 * factorisations undo any scaling of rows and columns; without a diagonal, `scale` does. */
static void add_routes(plan *p, const matrix *A, int properties, attempt a, const options *o)
{
    bool hermitian = properties & KRYLA_HERMITIAN;
    bool symmetric = !hermitian && properties & KRYLA_SYMMETRIC;
    bool definite = hermitian && properties & KRYLA_DEFINITE_DIAGONAL;
    bool has_diagonal = properties & KRYLA_FULL_DIAGONAL;
    int diagonal = has_diagonal ? PRECOND_JACOBI : PRECOND_SCALE;
    bool reservoir = A->pressure_weights.data || cpr_pays(A);
    bool elliptic = !reservoir && amg_pays(A, o);
    const route routes[] = {
        {reservoir, SOLVER_BICGSTAB, PRECOND_CPR, "its blocks have a pressure"},
        {elliptic, hermitian ? SOLVER_CG : SOLVER_BICGSTAB, PRECOND_AMG, "the system is elliptic"},
        {definite, SOLVER_CG, diagonal, "the system is Hermitian and may be definite"},
        {definite, SOLVER_CG, PRECOND_IC0, "it is stronger than Jacobi"},
        {hermitian, SOLVER_MINRES, diagonal, "the system is Hermitian"},
        {symmetric, SOLVER_COCG, diagonal, "the system is complex symmetric"},
        {!hermitian && (has_diagonal || A->block > 1), SOLVER_BICGSTAB, PRECOND_ILU0,
         "it needs no symmetry"},
        {!hermitian, SOLVER_BICGSTAB, diagonal, "it needs neither symmetry nor pivots"},
        {true, SOLVER_GMRES, PRECOND_ILU0, "it is the sturdiest iteration"},
        {true, SOLVER_GMRES, diagonal, "the factors may be unstable"},
        {true, SOLVER_GMRES, PRECOND_LU, "the last resort"},
    };
    for (size_t i = 0; i < COUNT(routes); i++)
        add_route(p, a, routes[i], o);
}

plan plan_attempts(const linop *A, const linop *given, const options *o)
{
    /* A residual may stay level for about as many steps as the mesh is wide. */
    double rows = A->team ? (double)A->team->rows : (double)A->rows;
    plan p = {.patience = 200 + 2 * (size_t)sqrt(rows)};
    attempt a = {.precond = given || o->precond == PRECOND_AUTO ? PRECOND_NONE : o->precond,
                 .restart = (size_t)o->restart,
                 .patience = p.patience};
    const matrix *sample = as_matrix(as_split(A) ? as_split(A)->panels[0].square.A : A);
    if (!given && o->precond == PRECOND_AUTO && sample)
        add_routes(&p, sample, A->properties, a, o);
    else if (a.precond == PRECOND_LU && o->solver == SOLVER_AUTO)
        add_route(&p, a, (route){true, SOLVER_GMRES, PRECOND_LU, "it refines the solution"}, o);
    else
        add_methods(&p, A, A->properties & (given && !A->team ? given->properties : ~0), a, o);
    if (o->solver != SOLVER_AUTO && p.attempts[0].patience == p.patience)
        p.attempts[0].patience = 0;
    attempt *last = &p.attempts[p.count - 1];
    if (last->precond != PRECOND_LU)
        last->patience = p.count > 1 ? 10 * p.patience : 0;
    return p;
}
