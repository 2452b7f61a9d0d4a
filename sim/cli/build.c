#include "sim/cli/build.h"

#include "commit.inc"

const char *build_commit(void)
{
    return BUILD_COMMIT;
}

bool build_is_of_changed_tree(void)
{
    return BUILD_IS_OF_CHANGED_TREE;
}
