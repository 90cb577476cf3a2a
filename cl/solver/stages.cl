/* Makes a step of the stages that a method's file has defined: NAME_row() and NAME_finish().
 *
 * With ONE_STAGE the step is the one that the host names as STAGE. With ALL_STAGES, for a single
 * column, its rounds go through all that the method lists, so that a launch holds whole iterations:
 *
 *     #define STAGES(PASS, PRODUCT) PASS(turn) PRODUCT(multiply, p) PASS(update)
 *
 * A product names its input. With ALTERNATES, arrange() first swaps vectors that take turns. */

#if ALL_STAGES
#define STAGE_OF(s) ((s)->state.progress.stage)
#define IS_AT(s, name) (STAGE_OF(s) == name##_stage)

#define IGNORE(name)
#define NUMBER(name) name##_stage,
#define NUMBER_PRODUCT(name, x) NUMBER(name)
enum { STAGES(NUMBER, NUMBER_PRODUCT) STAGE_COUNT };

#define OR_IS_AT(name, x) || IS_AT(s, name)
#define MULTIPLIES(s) multiplies(s)
INLINE bool multiplies(const step_t *s)
{
    return false STAGES(IGNORE, OR_IS_AT);
}

#define TAKE_INPUT(name, x) s->input = IS_AT(s, name) ? s->x : s->input;
INLINE void begin_round(step_t *s)
{
#if ALTERNATES
    arrange(s);
#endif
    STAGES(IGNORE, TAKE_INPUT)
}

INLINE uint most_rounds(step_t *s)
{
    return s->state.progress.rounds * STAGE_COUNT;
}

#if IS_CPU /* a loop for each stage, which can then be vectorised */
#define EACH_STAGE(s)                \
    FOR_UNROLLED(stage, STAGE_COUNT) \
        if (enter_stage(s, stage))
INLINE bool enter_stage(step_t *s, uint stage)
{
    if (STAGE_OF(s) != stage)
        return false;
    STAGE_OF(s) = stage;
    return true;
}
#endif

#define ROW(name)       \
    if (IS_AT(s, name)) \
        name##_row(s, i);
#define PRODUCT_ROW(name, x) ROW(name)
INLINE void row(step_t *s, index_t i){STAGES(ROW, PRODUCT_ROW)}

#define FINISH(name)    \
    if (IS_AT(s, name)) \
        name##_finish(s);
#define PRODUCT_FINISH(name, x) FINISH(name)
INLINE void finish(step_t *s)
{
    STAGES(FINISH, PRODUCT_FINISH)
    s->state_at->progress.stage = (STAGE_OF(s) + 1) % STAGE_COUNT;
}
#elif ONE_STAGE
INLINE void row(step_t *s, index_t i)
{
    PASTE(STAGE, _row)(s, i);
}

#if SUMS
INLINE void finish(step_t *s)
{
    PASTE(STAGE, _finish)(s);
}
#endif
#endif
