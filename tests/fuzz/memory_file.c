#include "tests/fuzz/memory_file.h"

#include <stdio.h>
#include <sys/mman.h>

#include "base/fs.h"
#include "tests/fuzz/expect.h"

struct memory_file memory_file_with(struct span content)
{
    struct memory_file file = {.fd = memfd_create("input", MFD_CLOEXEC)};
    struct error err;
    EXPECT(file.fd >= 0 && snprintf(file.path, sizeof file.path, "/proc/self/fd/%d", file.fd) <
                               (int)sizeof file.path);
    EXPECT_OK(fs_write_all(file.fd, content, &err), &err);
    return file;
}
