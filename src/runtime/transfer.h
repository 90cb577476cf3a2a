/* Moving bytes to, from and on the device. Offsets and sizes are in bytes; NULL buffers are
 * ignored, since they only follow a failure. */
#ifndef RUNTIME_TRANSFER_H
#define RUNTIME_TRANSFER_H

#include "runtime/buffer.h"

/* `values` is free again on return. Neither of these can be recorded. */
void buffer_write(buffer *b, size_t offset, size_t size, const void *values);
void buffer_read(buffer *b, size_t offset, size_t size, void *values);

/* Entry `index` of an array of 32-bit integers; 0 after a failure. */
uint32_t buffer_read_u32(buffer *b, size_t index);

/* Sets every 32-bit word. */
void buffer_fill(buffer *b, uint32_t word);

void buffer_copy(buffer *from, size_t from_offset, buffer *to, size_t to_offset, size_t size);

/* Waits, and lends the host all of a buffer; NULL after a failure. It copies nothing on a CPU. */
void *buffer_map(buffer *b, bool writes);

/* Accepts NULL memory. */
void buffer_unmap(buffer *b, void *memory, bool writes);

/* A small read that the host collects later, so that it can queue more work first. */
enum { READBACK_LIMIT = 1 << 16 };
typedef struct pinned readback;

readback *readback_start(buffer *b, size_t size);

/* Waits, copies the bytes out unless `values` is NULL, and ends the read. Accepts a NULL read. */
void readback_collect(context *ctx, readback *r, void *values);

/* Pinned host memory, lent to a host node that takes values from the device and sends others back.
 * NULL after a failure, which the other calls accept. */
typedef struct pinned parcel;

parcel *parcel_take(context *ctx, size_t size);
void *parcel_bytes(const parcel *p);

/* Fills the parcel, and waits. */
void parcel_receive(parcel *p, buffer *b, size_t offset);

/* Does not wait: the parcel must not change until it is returned. */
void parcel_send(parcel *p, buffer *b, size_t offset);

void parcel_return(context *ctx, parcel *p);

void pinned_destroy_all(context *ctx);

#endif
