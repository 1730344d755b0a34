/* Linked into the fuzzer's scanner in place of realloc and calloc, so that any one allocation can be made to fail. */

#include <stddef.h>

long allocations_until_failure; /* 0 for never */

void *__real_realloc(void *block, size_t size);
void *__real_calloc(size_t count, size_t size);

static int fails(void) { return allocations_until_failure && !--allocations_until_failure; }

void *__wrap_realloc(void *block, size_t size) { return fails() ? NULL : __real_realloc(block, size); }

void *__wrap_calloc(size_t count, size_t size) { return fails() ? NULL : __real_calloc(count, size); }
