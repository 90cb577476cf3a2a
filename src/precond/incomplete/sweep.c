/* Solving with the triangles. */
#include "precond/incomplete/factors.h"

static argument half_of(buffer *b)
{
    return arg_buffer(b, ACCESS_READ, buffer_size(b) / 2);
}

/* `x` gets the result in A's order too, unless it is NULL. */
static void sweep(const factors *F, row_job job, bool backward, buffer *b, buffer *w, buffer *x)
{
    job.backward = backward;
    job.label = backward ? "backward sweep" : "forward sweep";
    size_t beside = (buffer_size(F->values) - buffer_size(F->inverse)) / 2;
    schedule_run(F, &job,
                 ARGS(half_of(F->start), half_of(F->col), arg_in(F->order),
                      arg_buffer(F->values, ACCESS_READ, beside),
                      arg_in(backward ? F->inverse : NULL), arg_in(b), arg_inout(w), arg_out(x)));
}

static void move_half(const factors *F, program *p, bool outward, buffer *from, buffer *to)
{
    launch(p, "move_half", grid_over(F->base.ctx, F->rows),
           ARGS(arg_u32(F->rows), arg_u32(outward), arg_in(F->order),
                arg_in(F->form & FORM_MIRRORED ? F->values : NULL), arg_in(from), arg_out(to)));
}

static void check_control(context *ctx, const void *control)
{
    if (buffer_read_u32(*(buffer *const *)control, CONTROL_GAVE_UP))
        fail(ctx, KRYLA_DEVICE_FAILED, "the device stalled in a triangular solve");
}

void factors_apply(linop *base, const vector *b, const vector *x)
{
    const factors *F = (factors *)base;
    context *ctx = base->ctx;
    if (!F->usable)
        fail(ctx, KRYLA_ZERO_PIVOT,
             "there are no factors: the factorisation broke down or did not run");
    arena scratch = arena_on(ctx);
    row_job job = {.row_items = ctx->device.traits.cpu ? 1 : F->block};
    job.program = program_get(ctx,
                              "precond/incomplete/waiting.cl precond/incomplete/blocks.cl "
                              "precond/incomplete/sweep.cl precond/incomplete/schedule.cl",
                              "-DSCALAR=%s -DENTRY=%s -DBLOCK_SIZE=%zu -DWAITS=%d",
                              type_name(b->type), type_name(base->type), F->block, F->waits);
    buffer *middle = arena_buffer(&scratch, base->rows, type_size(b->type));
    bool in_place = !F->order && !F->waits;
    buffer *last = in_place ? x->data : arena_buffer(&scratch, base->rows, type_size(b->type));
    if (F->waits) {
        job.control = arena_buffer(&scratch, CONTROL_WORDS, sizeof(uint32_t));
        launch(job.program, "clear_sweeps", grid_over(ctx, base->rows),
               ARGS(arg_u32(base->rows), GATE_ARGUMENTS(ctx), arg_out(job.control), arg_out(middle),
                    arg_out(last)));
    }
    if (F->part == KRYLA_ONLY_U)
        move_half(F, job.program, false, b->data, middle);
    else
        sweep(F, job, false, b->data, middle, NULL);
    if (F->part == KRYLA_ONLY_L)
        move_half(F, job.program, true, middle, x->data);
    else
        sweep(F, job, true, middle, last, in_place ? NULL : x->data);
    /* A wait that runs out leaves NaN, which a solver's iteration notices by itself. */
    if (F->waits && !ctx->gate.flags)
        launch_call(
            ctx,
            &(call){"check sweeps", CALL_ON_HOST, check_control, &job.control, sizeof(buffer *)},
            ARGS(arg_in(job.control)));
    arena_release(&scratch);
}
