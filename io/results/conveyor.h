// A file that is written mostly at its end, and can pass the system's cache by.
//
// Filling that cache is work that only one thread at a time can do for a file. Once a conveyor is started,
// what is appended is gathered in a few buffers, which a thread of its own sends straight to the disk. Any
// other access first waits for those, so cached and direct transfers never overlap in time.
#ifndef TB_IO_RESULTS_CONVEYOR_H
#define TB_IO_RESULTS_CONVEYOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct tb_conveyor tb_conveyor;

// `flags` are as for open(). NULL on failure, with errno set.
tb_conveyor *tb_conveyor_open(const char *path, int flags);

// Does nothing if it has been tried before, or where there are no direct transfers.
void tb_conveyor_start(tb_conveyor *conveyor);

// The end of the furthest write.
int64_t tb_conveyor_size(const tb_conveyor *conveyor);

// These return an errno or 0. The first error sticks, and may be that of an earlier write.
int tb_conveyor_write(tb_conveyor *conveyor, const void *bytes, size_t size, int64_t offset);
int tb_conveyor_read(tb_conveyor *conveyor, void *bytes, size_t size, int64_t offset); // zeros past the end
int tb_conveyor_send(tb_conveyor *conveyor);  // sends off what is gathered, and does not wait for it
int tb_conveyor_flush(tb_conveyor *conveyor); // sends it off, and waits until all is in the file
int tb_conveyor_stop(tb_conveyor *conveyor);  // flushes, and goes back to plain writes
int tb_conveyor_resize(tb_conveyor *conveyor, int64_t size); // stops it too
int tb_conveyor_close(tb_conveyor *conveyor);

#endif
