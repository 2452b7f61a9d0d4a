# Writes profiles.inc: a row {kind, name, text} for each profile, workload, shape and layout in configs/.
file(GLOB profiles CONFIGURE_DEPENDS configs/clients/*.yaml configs/publishers/*.yaml
     configs/workloads/*.yaml configs/cdns/*.yaml configs/shapes/*.yaml configs/layouts/*.yaml)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${profiles})
set(rows "")
foreach(path ${profiles})
  string(REGEX MATCH "([a-z]+)s/([^/]+)\\.yaml$" matched ${path})
  set(start "{\"${CMAKE_MATCH_1}\", \"${CMAKE_MATCH_2}\"")
  file(READ ${path} text HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" text ${text})
  string(APPEND rows "${start}, \"${text}\"},\n")
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/profiles.inc CONTENT "${rows}" @ONLY)
