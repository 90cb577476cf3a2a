/* For a CPU, whose work-items each take one long run. */

KERNEL void fill_words(ulong count, uint word, global uint *words)
{
    for (size_t k = count * GROUP / GROUPS, end = count * (GROUP + 1) / GROUPS; k < end; k++)
        words[k] = word;
}
