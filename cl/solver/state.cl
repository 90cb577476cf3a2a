/* What every Krylov method keeps on the device for one right-hand side.
 *
 * A method solves A d = r from d = 0, for an r of norm near 1. Its file names its SCALARS, which
 * start at zero, and then says DECLARE_STATE. The host defines the name of the step to build, and
 * JACOBI as the type of an inverse diagonal if that is the preconditioner. */

/* As in src/solver/krylov.h. Any outcome but RUNNING closes the gate. */
enum { RUNNING, REACHED, LIMITED, BROKE_DOWN, STALLED, CYCLE_ENDED };
#define HISTORY 256

typedef struct {
    int outcome;
    uint steps, limit;
    uint patience; /* steps allowed without a new best; 0 for any number */
    uint since_best;
    uint must_be_definite;
    float residual, target, best;
    int exponent; /* the true residual is 2^exponent r */
    uint rounds;  /* most iterations in one launch */
    uint stage;   /* of stages.cl */
} progress;

#define DECLARE_STATE      \
    typedef struct {       \
        progress progress; \
        scalar SCALARS;    \
    } state_t;             \
    typedef char size_matches_host[sizeof(state_t) == 48 + SCALAR_COUNT * sizeof(scalar) ? 1 : -1];

#define SOLVER_FIELDS(F)      \
    F(STATE, state_t, state)  \
    F(BUFFER, float, history) \
    F(ARRAY, INVERSE, inverse)

#ifdef JACOBI
#define INVERSE JACOBI
#define INVERSE_AT(i) CAST(SCALAR, JACOBI, s->inverse[i])
#define PRECONDITIONED(i, value) mul(INVERSE_AT(i), value)
#else
#define INVERSE scalar
#define PRECONDITIONED(i, value) (value)
#endif

/* The bilinear form of COCG, or the usual inner product. */
#if UNCONJUGATED
#define inner mul
#else
#define inner conj_mul
#endif

#define STOP(why) (s->state_at->progress.outcome = (why))

/* Ends an iteration whose residual has this norm. False if the solve stops here. */
#define ADVANCE(residual) \
    advance(s->state.progress, &s->state_at->progress, s->history + s->column * HISTORY, residual)

INLINE bool advance(progress p, global progress *stored, global float *history, real residual)
{
    p.residual = history[p.steps++ % HISTORY] = (float)residual;
    p.since_best = p.residual < 0.9f * p.best ? 0 : p.since_best + 1;
    p.best = p.since_best ? p.best : p.residual;
    if (residual <= p.target)
        p.outcome = REACHED;
    else if (!isfinite(p.residual))
        p.outcome = BROKE_DOWN;
    else if (p.steps >= p.limit)
        p.outcome = LIMITED;
    else if (p.patience && p.since_best >= p.patience)
        p.outcome = STALLED;
    *stored = p;
    return p.outcome == RUNNING;
}

/* For a stage without sums. */
#define NO_FINISH(name)                  \
    INLINE void name##_finish(step_t *s) \
    {                                    \
    }

#define SWAP(a, b)                    \
    do {                              \
        global scalar *first_ = s->a; \
        s->a = s->b;                  \
        s->b = first_;                \
    } while (0)

/* Whether CG can take a step of length alpha. One that changes sign shows an indefinite system. */
INLINE bool is_sound_step(scalar alpha, scalar previous, uint must_be_definite)
{
    return is_finite(alpha) && !is_zero(alpha) &&
           !(must_be_definite && sign(real_part(alpha)) * sign(real_part(previous)) < 0);
}
