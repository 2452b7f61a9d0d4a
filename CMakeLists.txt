cmake_minimum_required(VERSION 3.21)
project(rpkisim VERSION 0.3.0 LANGUAGES C)

option(RPKISIM_TESTS "Build the tests" OFF)
option(RPKISIM_WERROR "Treat warnings as errors" OFF)
option(RPKISIM_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)
option(RPKISIM_FUZZ "Build the libFuzzer programs, which needs clang" OFF)
option(RPKISIM_COVERAGE "Count the lines of corpus/ and protocols/ that run, for gcov" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

include_directories(${PROJECT_SOURCE_DIR})
add_compile_definitions(_GNU_SOURCE _FILE_OFFSET_BITS=64 RPKISIM_VERSION="${PROJECT_VERSION}")
# Fused multiply-adds round differently, and results must be the same on every machine.
add_compile_options(-ffp-contract=off -Wall -Wextra -Wshadow -Wconversion -Wcast-qual -Wformat=2
                    -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wundef -Wwrite-strings)
if(RPKISIM_WERROR)
  add_compile_options(-Werror)
endif()
if(RPKISIM_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(RPKISIM_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

find_package(Threads REQUIRED)
find_package(OpenSSL 3 REQUIRED)
find_package(PkgConfig REQUIRED)
foreach(library zlib libxxhash expat libzstd libnghttp2 libcurl libevent_core jansson libarchive yaml-0.1
                libutf8proc)
  pkg_check_modules(${library} REQUIRED IMPORTED_TARGET ${library})
endforeach()
find_library(CSV_LIBRARY csv REQUIRED)
find_library(RSYNC_LIBRARY rsync REQUIRED)
find_library(HTTP_PARSER_LIBRARY http_parser REQUIRED)

# One target for each folder. Each depends only on those before it.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  list(FILTER sources EXCLUDE REGEX "/sim/cli/([^/]*|manual/[^/]*)$")
  add_library(${name} STATIC ${sources})
  target_link_libraries(${name} PUBLIC ${ARGN})
endfunction()

add_layer(base OpenSSL::Crypto PkgConfig::zlib PkgConfig::libzstd PkgConfig::libxxhash
          PkgConfig::libutf8proc ${CSV_LIBRARY} Threads::Threads m)
add_layer(corpus base)
add_layer(protocols corpus PkgConfig::expat ${RSYNC_LIBRARY})
add_layer(netem protocols OpenSSL::SSL PkgConfig::libnghttp2 PkgConfig::libcurl
          PkgConfig::libevent_core ${HTTP_PARSER_LIBRARY})
add_layer(sim netem PkgConfig::jansson PkgConfig::libarchive PkgConfig::yaml-0.1)

if(RPKISIM_COVERAGE)
  foreach(layer corpus protocols)
    # Threads that race for a plain counter leave counts that gcov takes for negative.
    target_compile_options(${layer} PRIVATE --coverage -fprofile-update=atomic)
    target_link_options(${layer} INTERFACE --coverage)
  endforeach()
endif()

include(cmake/embed_profiles.cmake)
target_include_directories(sim PRIVATE ${PROJECT_BINARY_DIR}/generated)

file(GLOB cli_sources CONFIGURE_DEPENDS sim/cli/*.c)
list(FILTER cli_sources EXCLUDE REGEX "/main\\.c$")
add_library(cli STATIC ${cli_sources})
target_link_libraries(cli PUBLIC sim)
set(commit_file ${PROJECT_BINARY_DIR}/generated/commit.inc)
add_custom_target(commit COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${commit_file}
                                 -P ${PROJECT_SOURCE_DIR}/cmake/write_commit.cmake
                  BYPRODUCTS ${commit_file})
add_dependencies(cli commit)
target_include_directories(cli PRIVATE ${PROJECT_BINARY_DIR}/generated)
add_executable(rpkisim sim/cli/main.c)
target_link_libraries(rpkisim PRIVATE cli)

include(cmake/manual.cmake)
include(cmake/package.cmake)

if(RPKISIM_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(RPKISIM_TESTS OR RPKISIM_FUZZ)
  add_subdirectory(tests/fuzz)
endif()
