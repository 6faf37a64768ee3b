#include "files/record/record_state.h"

#include <fcntl.h>

#include "core/io.h"
#include "files/stamp.h"

void record_join_below(const Record *record, const char *path, Path *to)
{
    /* The path is the output directory's, give or take a ".", and then some more. */
    const char *directory = record->output_directory;
    for (size_t length; (length = path_next_component(&directory)) > 0; directory += length) {
        size_t skipped = path_next_component(&path);
        path += skipped;
    }
    for (size_t length; (length = path_next_component(&path)) > 0; path += length)
        path_join(to, path, length);
}

bool record_mark_matches(const Record *record, const char *path, uint64_t stamp, FileMark *mark,
                         FileMark *seen)
{
    if (stamp != NO_STAMP && stamp == mark->stamp)
        return true;
    struct stat status;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    stamp = stamp_of(&status);
    if (stamp == mark->stamp)
        return true;
    if (stamp != seen->stamp) {
        int fd = io_open(AT_FDCWD, path, O_RDONLY | O_NONBLOCK, 0);
        seen->stamp = fd >= 0 && hash_file(fd, &seen->hash) ? stamp : NO_STAMP;
        io_close(fd);
    }
    mark->stamp = stamp_if_settled(&status, record->opened);
    return seen->stamp == stamp && seen->hash == mark->hash;
}
