#include "tests/fuzz/targets.h"

#include <unistd.h>

#include "sim/config/workload_file.h"
#include "tests/fuzz/expect.h"
#include "tests/fuzz/memory_file.h"

void fuzz_workload(struct span input)
{
    const struct memory_file source = memory_file_with(input);
    struct workload_file file = {0};
    struct error err;
    if (workload_file_read(source.path, &file, &err)) {
        EXPECT(file.entries.count > 0);
        for (size_t i = 0; i < file.entries.count; i++) {
            const struct workload_entry *entry = &file.entries.items[i];
            EXPECT(entry->hosts.count > 0);
            for (size_t j = 0; j < entry->hosts.count; j++)
                EXPECT(workload_file_find(&file, span_of_text(entry->hosts.items[j])) == entry);
        }
    }
    workload_file_free(&file);
    close(source.fd);
}
