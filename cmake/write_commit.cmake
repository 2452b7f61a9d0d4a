# Writes OUTPUT with the commit of the checkout at SOURCE. It runs at every build, and leaves the
# file alone unless that has changed.
set(commit "")
set(is_changed false)
if(EXISTS ${SOURCE}/.git)
  execute_process(COMMAND git rev-parse HEAD WORKING_DIRECTORY ${SOURCE} OUTPUT_VARIABLE commit
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  execute_process(COMMAND git --no-optional-locks status --porcelain WORKING_DIRECTORY ${SOURCE}
                  OUTPUT_VARIABLE changes ERROR_QUIET)
  if(changes)
    set(is_changed true)
  endif()
endif()
file(CONFIGURE OUTPUT ${OUTPUT} CONTENT "#define BUILD_COMMIT \"${commit}\"
#define BUILD_IS_OF_CHANGED_TREE ${is_changed}
")
