pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(support STATIC ${support_sources})
target_link_libraries(support PUBLIC sim PkgConfig::cmocka)
target_compile_definitions(support PUBLIC RPKISIM_PROGRAM="$<TARGET_FILE:rpkisim>"
                                          RPKISIM_SOURCE="${PROJECT_SOURCE_DIR}")

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(${name} rpkisim)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endforeach()
target_sources(test_interruptions PRIVATE sim/cli/interruption.c)
# The longest start first, so that no core idles at the end.
set_tests_properties(test_workload test_combinations test_erik_design test_guide test_validators
                     PROPERTIES COST 1000)
# These check figures on large inputs. CI runs them once, and not again under sanitizers, where
# smaller tests reach the same code.
set_tests_properties(test_workload test_guide test_erik_design test_validators test_estimate
                     test_shapes test_operator test_fit test_habits test_sharing test_rsync
                     test_interruptions test_options_act PROPERTIES LABELS long)

# A sanitizer's shadow memory is too much for an emulated processor.
if(NOT RPKISIM_SANITIZE)
  add_test(NAME netem_vm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/netem/testbed/netem_vm.sh $<TARGET_FILE:rpkisim>
                                 ${CMAKE_CURRENT_BINARY_DIR}/kernel)
  set_tests_properties(netem_vm PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
endif()

add_dependencies(test_manual manual)
target_link_libraries(test_manual PRIVATE cli)
target_compile_definitions(test_manual PRIVATE RPKISIM_BUILD="${PROJECT_BINARY_DIR}")
