/* Choices that look random, and repeat from run to run. */

/* A one-to-one scramble of 31 bits. */
INLINE uint scramble(uint i)
{
    i = (i + 0x2545F491u) * 0x2C1B3C6Du & 0x7FFFFFFFu;
    i = (i ^ i >> 15) * 0x297A2D39u & 0x7FFFFFFFu;
    i = (i ^ i >> 13) * 0x45D9F3B3u & 0x7FFFFFFFu;
    return i ^ i >> 16;
}

/* One of every `step` rows, in no pattern that a grid could share. */
INLINE uint sampled_row(uint sample, uint step)
{
    return step == 1 ? sample : sample * step + scramble(sample) % step;
}
