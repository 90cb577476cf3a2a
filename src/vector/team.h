/* Sums across the processes of a team, and ending together when one of them fails.
 *
 * Every sum also counts the processes that have failed. Until one has told them all, a failed
 * process must take part in whatever the others do next. So communication runs only in graphs,
 * whose host nodes outlast a failure, and team_agree() comes before each run and at the very end.
 *
 * A team that is NULL is a single process. */
#ifndef VECTOR_TEAM_H
#define VECTOR_TEAM_H

#include "kryla/team.h"
#include "vector/vector.h"

enum { MAX_TEAM_SUMS = 64 };

/* Adds a node that replaces a short column, at the start of its buffer, by its sum over the team.
 */
void team_sum(const kryla_team *team, const vector *totals);

/* kryla_host_run(), for a call without NULLs. */
void team_call_host(context *ctx, const kryla_host_call *c);

/* False, with a failure, if any process has failed. Any call matches any other. */
bool team_agree(context *ctx, const kryla_team *team);

/* The nodes between these two run on all processes or on none. */
void team_begin(context *ctx, const kryla_team *team);
void team_end(context *ctx, const kryla_team *team);

#endif
