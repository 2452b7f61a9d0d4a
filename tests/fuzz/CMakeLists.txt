# Every build with tests compiles the targets, so that warnings and clang-tidy cover them.
set(targets object manifest erik rrdp patch config http ccr fit log workload shape)
list(TRANSFORM targets APPEND .c OUTPUT_VARIABLE sources)
add_library(fuzz_targets STATIC ${sources} expect.c memory_file.c projection.c)
target_link_libraries(fuzz_targets PUBLIC sim)

if(RPKISIM_FUZZ)
  add_custom_target(fuzzers)
  foreach(target ${targets})
    add_executable(fuzz_${target} entry.c)
    target_compile_definitions(fuzz_${target} PRIVATE FUZZ_TARGET=fuzz_${target})
    target_link_libraries(fuzz_${target} PRIVATE fuzz_targets -fsanitize=fuzzer)
    add_dependencies(fuzzers fuzz_${target})
  endforeach()
else()
  # Only so that clang-tidy finds a compile command for it.
  add_library(fuzz_entry OBJECT entry.c)
  target_compile_definitions(fuzz_entry PRIVATE FUZZ_TARGET=fuzz_object)
endif()
