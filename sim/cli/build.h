/* The source that this program was built from. */
#pragma once

#include <stdbool.h>

/* Empty if that was no git checkout. */
const char *build_commit(void);
/* Whether the checkout differed from that commit. */
bool build_is_of_changed_tree(void);
