# Writes the man page and the bash completion into manual/, and drafts of the two references too.
file(GLOB manual_sources CONFIGURE_DEPENDS sim/cli/manual/*.c)
add_executable(write_manual ${manual_sources})
target_link_libraries(write_manual PRIVATE cli)

string(TIMESTAMP manual_date "%Y-%m-%d" UTC) # follows SOURCE_DATE_EPOCH
configure_file(sim/cli/manual/rpkisim.1.in generated/rpkisim.1.in @ONLY)

set(man_page ${PROJECT_BINARY_DIR}/manual/rpkisim.1)
set(completion ${PROJECT_BINARY_DIR}/manual/rpkisim.bash)
function(fill_template template output)
  add_custom_command(OUTPUT ${output} COMMAND write_manual ${template} ${output}
                     DEPENDS write_manual ${template} VERBATIM)
endfunction()
fill_template(${PROJECT_BINARY_DIR}/generated/rpkisim.1.in ${man_page})
fill_template(${PROJECT_SOURCE_DIR}/sim/cli/manual/rpkisim.bash.in ${completion})
foreach(page options.md fields.md)
  fill_template(${PROJECT_SOURCE_DIR}/sim/cli/manual/${page}.in ${PROJECT_BINARY_DIR}/manual/${page})
  list(APPEND references ${PROJECT_BINARY_DIR}/manual/${page})
endforeach()
add_custom_target(manual ALL DEPENDS ${man_page} ${completion} ${references})

# Renews the copies in docs/, which test_manual compares with the drafts.
add_custom_target(references COMMAND ${CMAKE_COMMAND} -E copy ${references} ${PROJECT_SOURCE_DIR}/docs
                  VERBATIM)
add_dependencies(references manual)
