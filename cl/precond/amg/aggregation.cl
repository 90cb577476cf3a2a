/* Aggregates grow around roots that are at least three strong links apart (Bell, Dalton and Olson,
 * SIAM J. Sci. Comput. 34, 2012). */

#if SYSTEM /* of blocks or near-null vectors; a scalar problem need not wait for these to build */
/* One entry for each block: its norm without units, negative off the diagonal. */
KERNEL void condense_blocks(ROWS, uint block, global const real *restrict unit,
                            global uint *restrict node_start, global uint *restrict node_col,
                            global scalar *restrict node_values)
{
    FOR_EACH_ROW(node, n / block, lanes) {
        uint first = row_start[node * block], length = row_start[node * block + 1] - first;
        uint start = first / (block * block);
        FOR_EACH_ENTRY(e, 0, length / block, lanes) {
            uint other = col[first + e * block] / block;
            real sum = 0;
            for (uint r = 0; r < block; r++)
                for (uint c = 0; c < block; c++)
                    sum += abs_squared(values[first + r * length + e * block + c] *
                                       unit[node * block + r] * unit[other * block + c]);
            node_col[start + e] = other;
            node_values[start + e] = from_real(other == node ? sqrt(sum) : -sqrt(sum));
            if (e == 0 && node == 0)
                node_start[0] = 0;
        }
        if (ITEM % lanes == 0)
            node_start[node + 1] = start + length / block;
    }
}
#endif

#if SWEEPS
/* Where the lists of a group begin. */
#define FIRST_LIST(i) (row_start[i] + 2 * (size_t)(i))

/* Lists each node that has links, their count, and their other ends. A root will claim those, so
 * an entry must be strong in both rows. Each group packs its lists and notes their length.
 * Strength is unpredictable, so everything is stored, and overwritten unless it counts. */
KERNEL void list_links(ROWS, real threshold, global const real *restrict strongest,
                       global uint *restrict lists, global uint *restrict lengths,
                       global uint *restrict root)
{
    global uint *first = lists + FIRST_LIST(RUN_START(n, GROUP)), *list = first;
    FOR_EACH(i, n) {
        real own = strongest[i], least = fmax(threshold, EPSILON) * own;
        scalar turn = turn_of(ENTRY_AT(i, i));
        size_t count = 0;
        FOR_EACH_IN_ROW(k, i, own > 0)
        {
            real pull = pull_of(values[k], turn), other = strongest[col[k]];
            list[2 + count] = col[k];
            count += (pull >= least) & (other > 0) & (pull >= threshold * other);
        }
        root[i] = own == HUB ? i : NONE;
        list[0] = i;
        list[1] = count;
        list += count ? 2 + count : 0;
    }
    lengths[GROUP] = list - first;
}

/* One work-item takes the nodes in order, and each that is free with all its neighbours becomes
 * their root. That is far less work than the rounds below, and packs the aggregates evenly. */
KERNEL void sweep_roots(uint n, uint groups, global const uint *restrict row_start,
                        global const uint *restrict lists, global const uint *restrict lengths,
                        global uint *restrict root)
{
    for (uint g = 0; g < groups; g++) {
        global const uint *list = lists + FIRST_LIST((ulong)n * g / groups);
        for (global const uint *end = list + lengths[g]; list < end; list += 2 + list[1]) {
            uint i = list[0], count = list[1], k = 0;
            if (root[i] != NONE)
                continue;
            while (k < count && root[list[2 + k]] == NONE)
                k++;
            if (k < count)
                continue;
            root[i] = i;
#pragma nounroll
            for (k = 0; k < count; k++)
                root[list[2 + k]] = i;
        }
    }
}
#else
/* Undecided nodes have distinct keys between these two. */
#define OUT 0
#define ROOT UINT_MAX

/* link[k] is the column of an entry that is strong for both its ends, and else its row. */
KERNEL void link_nodes(ROWS, real threshold, global const real *restrict strongest,
                       global uint *restrict link, global uint *restrict key,
                       global uint *restrict nearby, global uint *restrict root)
{
    local scalar scratch[GROUP_SIZE];
    FOR_EACH_TEAM(i)
    {
        real own = i < n ? strongest[i] : LONE;
        scalar turn = own > 0 ? turn_of(ENTRY_AT(i, i)) : ZERO;
        real reach = own > 0 ? 1 / (fmax(threshold, EPSILON) * own) : 0;
        uint linked = 0;
        FOR_EACH_IN_ROW(k, i, i < n)
        {
            uint j = col[k];
            real pull = pull_of(values[k], turn), other = strongest[j];
            bool strong =
                (other > 0) & (pull * reach >= 1) & (pull * reach * pull >= threshold * other);
            link[k] = strong ? j : i;
            linked |= strong;
        }
        linked = TEAM_MAX(linked);
        if (!LEADS(i))
            continue;
        key[i] = nearby[i] = linked ? scramble(i) + 1 : OUT;
        root[i] = own == HUB ? i : NONE;
    }
}

/* nearby[i] is the largest key within one link. */
KERNEL void spread_keys(PATTERN, global const uint *restrict link, global const uint *restrict key,
                        global uint *restrict nearby)
{
    local scalar scratch[GROUP_SIZE];
    FOR_EACH_TEAM(i)
    {
        bool open = i < n && nearby[i] != OUT && nearby[i] != ROOT;
        uint most = OUT;
        FOR_EACH_IN_ROW(k, i, open)
        most = max(most, key[link[k]]);
        most = TEAM_MAX(most);
        if (open && LEADS(i))
            nearby[i] = most;
    }
}

KERNEL void choose_roots(PATTERN, global const uint *restrict link,
                         global const uint *restrict nearby, global uint *key,
                         global uint *restrict root)
{
    local scalar scratch[GROUP_SIZE];
    FOR_EACH_TEAM(i)
    {
        uint own = i < n ? key[i] : OUT, most = OUT;
        bool open = own != OUT && own != ROOT;
        FOR_EACH_IN_ROW(k, i, open)
        most = max(most, nearby[link[k]]);
        most = TEAM_MAX(most);
        if (!open || !LEADS(i))
            continue;
        if (most == own)
            root[i] = i;
        if (most == own || most == ROOT)
            key[i] = most == own ? ROOT : OUT;
    }
}
#endif

/* A node without a root takes that of the neighbour which pulls hardest: along a link if there are
 * links, else along any strong entry. With `is_root`, the rest become roots, and roots and members
 * are flagged. */
KERNEL void join_aggregates(ROWS, real threshold, global const real *restrict strongest,
                            global const uint *restrict link, global const uint *restrict root,
                            global uint *restrict new_root, global uint *restrict is_root,
                            global uint *restrict is_member)
{
    local scalar scratch[GROUP_SIZE];
    FOR_EACH_TEAM(i)
    {
        uint own = i < n ? root[i] : 0, choice = 0;
        bool open = own == NONE && strongest[i] > 0;
        scalar turn = open ? turn_of(ENTRY_AT(i, i)) : ZERO;
        real best = open ? threshold * strongest[i] : 0;
        FOR_EACH_IN_ROW(k, i, open)
        {
            uint j = link ? link[k] : col[k], other = root[j];
            real pull = pull_of(values[k], turn);
            if (IS_CPU && pull < best) /* mostly true, so a CPU predicts it */
                continue;
            if (other != NONE && pull >= best && pull > 0 && strongest[j] > 0) {
                best = pull;
                choice = other + 1;
            }
        }
        real most = TEAM_MAX_REAL(best);
        choice = TEAM_MAX(best == most ? choice : 0);
        if (!LEADS(i))
            continue;
        own = !open ? own : choice ? choice - 1 : is_root ? i : NONE;
        new_root[i] = own;
        if (is_root) {
            is_root[i] = own == i;
            is_member[i] = own != NONE;
        }
    }
}

/* A member's rows hold the near-null vectors, in the columns of its aggregate. Without `basis`
 * those are the constants of each unknown of a block. An empty row follows the last. */
KERNEL void fill_tentative(uint nodes, uint block, uint width, global const uint *restrict root,
                           global const uint *restrict number, global const uint *restrict members,
                           global const scalar *restrict basis, global uint *restrict aggregate,
                           global uint *restrict t_start, global uint *restrict t_col,
                           global scalar *restrict t_values)
{
    FOR_EACH(i, nodes * block) {
        uint node = i / block, own = root[node] == NONE ? NONE : number[root[node]];
        uint start = (members[node] * block + (own == NONE ? 0 : i % block)) * width;
        t_start[i] = start;
        for (uint v = 0; own != NONE && v < width; v++) {
            t_col[start + v] = own * width + v;
            t_values[start + v] = basis ? basis[(size_t)i * width + v] : from_real(v == i % block);
        }
        if (aggregate && i % block == 0)
            aggregate[node] = own;
        if (i == nodes * block - 1)
            t_start[i + 1] = t_start[i + 2] = members[nodes] * block * width;
    }
}

/* `at` runs over the starts of the rows of aggregate g. */
#define FOR_EACH_MEMBER_ROW(at, g)                   \
    for (uint m = start[g]; m < start[(g) + 1]; m++) \
        for (uint at = t_start[member[m] * block], end = at + block * width; at < end; at += width)

#if SYSTEM
/* T = Q R within each aggregate by Gram-Schmidt. Q replaces T, and R is the coarse basis. A vector
 * that depends on those before it leaves a column of zeros. */
KERNEL void orthonormalise(uint aggregates, uint block, uint width,
                           global const uint *restrict start, global const uint *restrict member,
                           global const uint *restrict t_start, global scalar *restrict t,
                           global scalar *restrict coarse_basis)
{
    FOR_EACH(g, aggregates) {
        global scalar *r = coarse_basis + (size_t)g * width * width;
        for (uint v = 0; v < width; v++) {
            real removed = 0, left = 0;
            for (uint u = 0; u < v; u++) {
                scalar share = ZERO;
                FOR_EACH_MEMBER_ROW(at, g)
                share += conj_mul(t[at + u], t[at + v]);
                FOR_EACH_MEMBER_ROW(at, g)
                t[at + v] -= mul(share, t[at + u]);
                r[u * width + v] = share;
                r[v * width + u] = ZERO;
                removed += abs_squared(share);
            }
            FOR_EACH_MEMBER_ROW(at, g)
            left += abs_squared(t[at + v]);
            real norm = left > EPSILON * removed ? sqrt(left) : 0;
            FOR_EACH_MEMBER_ROW(at, g)
            t[at + v] = norm > 0 ? t[at + v] / norm : ZERO;
            r[v * width + v] = from_real(norm);
        }
    }
}
#endif

/* S = I - damping W A, which smooths the tentative prolongator. Weak entries are added to the
 * diagonal and point to its empty row n; W is the l1-Jacobi weight of what remains. */
KERNEL void filter_rows(ROWS, real threshold, real damping, global const real *restrict strongest,
                        global uint *restrict s_col, global scalar *restrict s_values)
{
    local scalar scratch[GROUP_SIZE];
    FOR_EACH_TEAM(i)
    {
        real own = i < n ? strongest[i] : LONE, norm = 0;
        scalar turn = own > 0 ? turn_of(ENTRY_AT(i, i)) : ZERO, diagonal = ZERO;
        FOR_EACH_IN_ROW(k, i, i < n)
        {
            real pull = pull_of(values[k], turn);
            bool strong = (pull > 0) & (pull >= threshold * own) & (strongest[col[k]] != HUB);
            norm += strong ? magnitude(values[k]) : 0;
            diagonal += strong ? ZERO : values[k];
            s_col[k] = (strong | (col[k] == i)) ? col[k] : n;
        }
        diagonal = TEAM_SUM(diagonal);
        norm = TEAM_SUM_REAL(norm);
        scalar factor = norm > 0 ? turn * (-damping / (norm + magnitude(diagonal))) : ZERO;
        FOR_EACH_IN_ROW(k, i, i < n)
        s_values[k] = col[k] == i ? mul_add(factor, diagonal, ONE) : mul(factor, values[k]);
    }
}

#if SYSTEM
/* The same S without a filter, which would spoil near-null vectors other than the constant. */
KERNEL void damp_rows(ROWS, uint block, real damping, global const real *restrict strongest,
                      global const scalar *restrict weight, global uint *restrict s_col,
                      global scalar *restrict s_values)
{
    FOR_EACH_ROW(i, n, lanes) {
        bool smoothed = strongest[i / block] > 0;
        scalar factor = smoothed ? -damping * weight[i] : ZERO;
        FOR_EACH_IN_ROW(k, i, true)
        {
            s_col[k] = smoothed || col[k] / block == i / block ? col[k] : n;
            s_values[k] = mul_add(factor, values[k], from_real(col[k] == i));
        }
    }
}
#endif
