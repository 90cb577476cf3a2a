/* A view of op(A), op(B) or C in a dense product is (offset, distance between rows, between
 * columns, between the members of the batch). */

INLINE scalar entry_of(global const scalar *matrix, uint4 view, bool conjugated, uint i, uint j)
{
    scalar value = matrix[(size_t)i * view.y + (size_t)j * view.z];
    return conjugated ? conjugate(value) : value;
}
