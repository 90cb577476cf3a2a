#include "split.h"
#include <petsc/private/petscimpl.h>

/* Replaces `halo`, whose roots are all rows, by one whose roots are the rows that are sent. */
static PetscErrorCode pack_roots(split *s, PetscInt ghost_count)
{
    PetscFunctionBegin;
    const PetscInt *degree;
    const PetscSFNode *owners;
    PetscInt *sent, *place, *ghost_place;
    PetscSFNode *packed;
    PetscCall(PetscSFComputeDegreeBegin(s->halo, &degree));
    PetscCall(PetscSFComputeDegreeEnd(s->halo, &degree));
    PetscCall(PetscMalloc3(s->rows, &sent, s->rows, &place, ghost_count, &ghost_place));
    for (PetscInt i = 0; i < s->rows; i++) {
        place[i] = s->sent_count;
        if (degree[i])
            sent[s->sent_count++] = i;
    }
    PetscCall(PetscSFBcastBegin(s->halo, MPIU_INT, place, ghost_place, MPI_REPLACE));
    PetscCall(PetscSFBcastEnd(s->halo, MPIU_INT, place, ghost_place, MPI_REPLACE));
    PetscCall(PetscSFGetGraph(s->halo, NULL, NULL, NULL, &owners));
    PetscCall(PetscMalloc1(ghost_count, &packed));
    for (PetscInt j = 0; j < ghost_count; j++)
        packed[j] = (PetscSFNode){owners[j].rank, ghost_place[j]};
    PetscCall(PetscSFSetGraph(s->halo, s->sent_count, ghost_count, NULL, PETSC_OWN_POINTER, packed,
                              PETSC_OWN_POINTER));
    PetscCall(PetscSFSetUp(s->halo));
    PetscCall(PetscMalloc1(s->sent_count, &s->sent_rows));
    for (PetscInt k = 0; k < s->sent_count; k++)
        s->sent_rows[k] = (int32_t)sent[k];
    PetscCall(PetscFree3(sent, place, ghost_place));
    PetscFunctionReturn(0);
}

static PetscErrorCode connect_halo(split *s, Mat mat, const host_blocks *b)
{
    PetscFunctionBegin;
    PetscInt count = b->boundary.cols * b->boundary.block, *columns;
    PetscLayout layout;
    PetscCall(PetscMalloc1(count, &columns));
    for (PetscInt j = 0; j < count; j++)
        columns[j] = ghost_column(b, j);
    PetscCall(MatGetLayouts(mat, &layout, NULL));
    PetscCall(PetscSFCreate(s->site->comm, &s->halo));
    PetscCall(PetscSFSetGraphLayout(s->halo, layout, count, NULL, PETSC_OWN_POINTER, columns));
    PetscCall(PetscFree(columns));
    PetscCall(pack_roots(s, count));
    PetscFunctionReturn(0);
}

/* Leaves out the empty rows, which are most. */
static PetscErrorCode upload_boundary(split *s, const host_rows *all)
{
    PetscFunctionBegin;
    site *at = s->site;
    PetscInt *start, count = 0;
    PetscCall(PetscMalloc1(all->rows + 1, &start));
    PetscCall(PetscMalloc1(s->rows, &s->boundary_rows));
    host_rows kept = *all;
    kept.start = start;
    kept.rows = start[0] = 0;
    for (PetscInt i = 0; i < all->rows; i++) {
        if (all->start[i + 1] == all->start[i])
            continue;
        start[++kept.rows] = all->start[i + 1];
        for (PetscInt k = 0; k < all->block; k++)
            s->boundary_rows[count++] = (int32_t)(i * all->block + k);
    }
    if (count) {
        kryla_csr csr = rows_as_csr(&kept);
        char options[2 * VALUE_SIZE];
        snprintf(options, sizeof options, "format=csr precision=%s", site_option(at, "precision"));
        keep(at, kryla_matrix_from_csr(at->ctx, &csr, options, &s->boundary));
    }
    PetscCall(PetscFree(start));
    PetscFunctionReturn(0);
}

/* A number in [1, 2) that looks random. */
static PetscReal scramble(PetscInt index, uint64_t seed)
{
    uint64_t bits = ((uint64_t)index + seed) * 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9U;
    return 1 + (PetscReal)((bits ^ bits >> 29) >> 11) * (PetscReal)0x1p-53;
}

/* Kryla knows the symmetry of each interior. That of the rest, B, shows in f'B g against g'B f for
 * scrambled f and g, which needs no transpose. */
static PetscErrorCode find_properties(split *s, const host_blocks *b, int of_interior)
{
    PetscFunctionBegin;
    enum { FORWARD, BACKWARD, SIZE, SUMS };
    const uint64_t f = 1, g = (uint64_t)1 << 62;
    PetscScalar sums[SUMS] = {0};
    for (PetscInt i = 0; i < s->rows; i++) {
        for (entry e = row_begin(&b->boundary, i); row_next(&b->boundary, &e);) {
            PetscInt row = b->first_row + i, col = ghost_column(b, e.col);
            PetscScalar value = b->boundary.values[e.at];
            sums[FORWARD] += value * (scramble(row, f) * scramble(col, g));
            sums[BACKWARD] += value * (scramble(row, g) * scramble(col, f));
            sums[SIZE] += PetscAbsScalar(value);
        }
    }
    s->properties = s->rows ? of_interior : ~0;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, sums, SUMS, MPIU_SCALAR, MPIU_SUM, s->site->comm));
    PetscReal rounding = 1000 * PETSC_MACHINE_EPSILON * PetscRealPart(sums[SIZE]);
    if (PetscAbsScalar(sums[FORWARD] - sums[BACKWARD]) > rounding)
        s->properties &= ~KRYLA_SYMMETRIC;
    if (PetscAbsScalar(sums[FORWARD] - PetscConj(sums[BACKWARD])) > rounding)
        s->properties &= ~KRYLA_HERMITIAN;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &s->properties, 1, MPI_INT, MPI_BAND, s->site->comm));
    PetscFunctionReturn(0);
}

PetscErrorCode copy_near_null(site *at, Mat mat, kryla_matrix *to)
{
    PetscFunctionBegin;
    MatNullSpace space;
    PetscBool has_constant = PETSC_FALSE;
    PetscInt count = 0, rows;
    const Vec *vectors = NULL;
    PetscCall(MatGetNearNullSpace(mat, &space));
    PetscCall(MatGetLocalSize(mat, &rows, NULL));
    if (space)
        PetscCall(MatNullSpaceGetVecs(space, &has_constant, &count, &vectors));
    if (!count || !rows)
        PetscFunctionReturn(0);
    kryla_shape shape = {.rows = rows, .cols = count + has_constant, .type = HOST_TYPE};
    PetscScalar *values;
    PetscCall(PetscMalloc1((size_t)(shape.cols * rows), &values));
    for (PetscInt k = 0; k < count; k++) {
        const PetscScalar *column;
        PetscCall(VecGetArrayRead(vectors[k], &column));
        PetscCall(PetscArraycpy(values + (size_t)k * rows, column, rows));
        PetscCall(VecRestoreArrayRead(vectors[k], &column));
    }
    for (PetscInt i = 0; has_constant && i < rows; i++)
        values[(size_t)count * rows + i] = 1;
    kryla_vector *block = NULL;
    if (keep(at, kryla_vector_create_block(at->ctx, &shape, values, &block)))
        keep(at, kryla_matrix_set_near_null(to, block));
    kryla_vector_destroy(block);
    PetscCall(PetscFree(values));
    PetscFunctionReturn(0);
}

static PetscErrorCode upload(split *s, Mat mat, const host_blocks *b)
{
    PetscFunctionBegin;
    site *at = s->site;
    PetscInt cols;
    PetscCall(MatGetLocalSize(mat, &s->rows, &cols));
    PetscCall(MatGetSize(mat, &s->all_rows, NULL));
    if (cols != s->rows)
        refuse(at, KRYLA_UNSUPPORTED,
               "it owns %" PetscInt_FMT " rows and %" PetscInt_FMT " columns; these must be equal",
               s->rows, cols);
    kryla_csr csr = rows_as_csr(&b->interior);
    kryla_operator_info info = {0};
    if (keep(at, kryla_matrix_from_csr(at->ctx, &csr, site_options(at, "").text, &s->interior)))
        keep(at, kryla_operator_describe(s->interior, &info));
    s->type = info.type;
    PetscCall(copy_near_null(at, mat, s->interior));
    if (at->ranks > 1) {
        PetscCall(upload_boundary(s, &b->boundary));
        PetscCall(connect_halo(s, mat, b));
        s->whole = split_operator(s, 0);
    }
    PetscFunctionReturn(0);
}

PetscErrorCode split_compare(const split *s, Mat mat, change *found)
{
    PetscFunctionBegin;
    PetscObjectState pattern;
    PetscObject object = (PetscObject)mat;
    PetscCall(MatGetNonzeroState(mat, &pattern));
    int most = !s || s->id != object->id || s->pattern_state != pattern ? NEW_PATTERN
               : s->values_state != object->state                       ? NEW_VALUES
                                                                        : UNCHANGED;
    PetscCallMPI(MPI_Allreduce(MPI_IN_PLACE, &most, 1, MPI_INT, MPI_MAX, PetscObjectComm(object)));
    *found = (change)most;
    PetscFunctionReturn(0);
}

PetscErrorCode split_follow(site *at, Mat mat, change found, split **handle)
{
    PetscFunctionBegin;
    if (found == UNCHANGED)
        PetscFunctionReturn(0);
    host_blocks b;
    PetscCall(blocks_open(mat, &b));
    if (found == NEW_PATTERN) {
        PetscCall(split_destroy(handle));
        PetscCall(PetscNew(handle));
        (*handle)->site = at;
        PetscCall(upload(*handle, mat, &b));
    } else {
        keep(at, kryla_matrix_update((*handle)->interior, b.interior.values));
        if ((*handle)->boundary)
            keep(at, kryla_matrix_update((*handle)->boundary, b.boundary.values));
    }
    split *s = *handle;
    kryla_operator_info info = {0};
    kryla_operator_describe(s->interior, &info);
    s->properties = info.properties;
    if (at->ranks > 1)
        PetscCall(find_properties(s, &b, info.properties));
    PetscCall(blocks_close(&b));
    s->id = ((PetscObject)mat)->id;
    s->values_state = ((PetscObject)mat)->state;
    PetscCall(MatGetNonzeroState(mat, &s->pattern_state));
    PetscCall(agree(at));
    PetscFunctionReturn(0);
}

PetscErrorCode split_destroy(split **handle)
{
    PetscFunctionBegin;
    split *s = *handle;
    if (!s)
        PetscFunctionReturn(0);
    kryla_matrix_destroy(s->interior);
    kryla_matrix_destroy(s->boundary);
    kryla_operator_destroy(s->whole);
    PetscCall(PetscFree(s->sent_rows));
    PetscCall(PetscFree(s->boundary_rows));
    PetscCall(PetscSFDestroy(&s->halo));
    PetscCall(PetscFree(*handle));
    PetscFunctionReturn(0);
}

static int exchange(void *user, const void *sent, void *ghosts)
{
    split *s = user;
    PetscFunctionBegin;
    s->site->traffic.halos++;
    s->site->traffic.halo_bytes += s->sent_count * (PetscInt64)sizeof(PetscScalar);
    PetscCall(PetscSFBcastBegin(s->halo, MPIU_SCALAR, sent, ghosts, MPI_REPLACE));
    PetscCall(PetscSFBcastEnd(s->halo, MPIU_SCALAR, sent, ghosts, MPI_REPLACE));
    PetscFunctionReturn(0);
}

kryla_operator *split_operator(split *s, int properties)
{
    kryla_halo halo = {.sent_count = s->sent_count,
                       .sent_rows = s->sent_rows,
                       .boundary = s->boundary,
                       .boundary_rows = s->boundary_rows,
                       .exchange = exchange,
                       .user = s,
                       .type = HOST_TYPE,
                       .properties = properties};
    kryla_operator *made = NULL;
    keep(s->site, kryla_operator_from_halo(s->interior, &halo, &made));
    return made;
}
