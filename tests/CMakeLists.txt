pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(support STATIC ${support_sources})
target_link_libraries(support PUBLIC sim PkgConfig::cmocka)
target_compile_definitions(support PUBLIC RPKISIM_PROGRAM="$<TARGET_FILE:rpkisim>"
                                          RPKISIM_SOURCE="${PROJECT_SOURCE_DIR}")

# These check figures on large inputs. CI runs them once, and not again under sanitizers, where
# smaller tests reach the same code.
set(long_tests
    test_descent test_dictionary_estimates test_erik_design test_estimate test_fates test_faults
    test_fit test_habits test_histories test_hosts_and_polls test_interruptions test_irpki
    test_labels test_measure test_operator test_options_act test_paper test_repositories test_rsync
    test_shapes test_sharing test_steady_state test_sweep test_timeline test_unseen test_validators
    test_verdict test_workload test_worst_moment)
add_custom_target(quick_tests)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS test_*.c)
foreach(source ${test_sources})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE support)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  add_dependencies(${name} rpkisim)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
  # A test spends its time in the product, so optimising its own code only slows the build.
  target_compile_options(${name} PRIVATE -O0)
  if(name IN_LIST long_tests)
    set_tests_properties(${name} PROPERTIES LABELS long)
  else()
    add_dependencies(quick_tests ${name})
  endif()
endforeach()
target_sources(test_interruptions PRIVATE sim/cli/interruption.c)
# The longest start first, so that no core idles at the end.
set_tests_properties(test_workload test_combinations test_erik_design test_validators
                     PROPERTIES COST 1000)

# A sanitizer's shadow memory is too much for an emulated processor.
if(NOT RPKISIM_SANITIZE)
  add_test(NAME netem_vm COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/netem/testbed/netem_vm.sh $<TARGET_FILE:rpkisim>
                                 ${CMAKE_CURRENT_BINARY_DIR}/kernel)
  set_tests_properties(netem_vm PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
endif()

add_dependencies(test_manual manual)
target_link_libraries(test_manual PRIVATE cli)
target_compile_definitions(test_manual PRIVATE RPKISIM_BUILD="${PROJECT_BINARY_DIR}")
