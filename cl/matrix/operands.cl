/* The parameters of a kernel that takes several matrices in CSR. */

#define PATTERN(m) global const uint *restrict m##_start, global const uint *restrict m##_col
#define MATRIX(m) PATTERN(m), global const scalar *restrict m##_values
