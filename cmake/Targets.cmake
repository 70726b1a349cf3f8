# Each folder is one target, built from the sources in it.

# Qt asks for -fPIC. Setting it everywhere lets libraries and programs share precompiled headers.
add_compile_options(-fPIC -fvisibility=hidden -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -Werror)
if(CMAKE_UNITY_BUILD AND NOT RELAYLENS_LINT)
  # Joined, the files of a folder shadow each other's private names and see them in their headers' types.
  add_compile_options(-Wno-shadow $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
endif()
add_compile_definitions(RELAYLENS_VERSION="${PROJECT_VERSION}" QT_NO_CAST_FROM_ASCII QT_NO_CAST_TO_ASCII QT_NO_KEYWORDS)
include_directories(${PROJECT_SOURCE_DIR})

# Optimising the tests' own code would double their build time and gain nothing.
set(test_options -O0)

function(relaylens_precompiled_headers name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "HEADERS;USES;OPTIONS")
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/${name}.cpp CONTENT "")
  add_library(${name} OBJECT ${PROJECT_BINARY_DIR}/${name}.cpp)
  target_link_libraries(${name} PRIVATE fmt::fmt ${arg_USES})
  target_compile_options(${name} PRIVATE ${arg_OPTIONS})
  target_precompile_headers(${name} PRIVATE
    <algorithm> <chrono> <condition_variable> <filesystem> <functional> <map> <memory> <mutex> <optional> <ranges>
    <set> <span> <string> <thread> <unordered_map> <variant> <vector> <fmt/format.h> ${arg_HEADERS})
endfunction()

relaylens_precompiled_headers(headers_plain)
relaylens_precompiled_headers(headers_qt USES Qt6::Widgets
  HEADERS <QAbstractItemView> <QApplication> <QBoxLayout> <QLabel> <QPainter> <QPushButton> <QTimer> <QtEvents>)
relaylens_precompiled_headers(headers_test USES GTest::gmock HEADERS <gmock/gmock.h> OPTIONS ${test_options})

function(relaylens_sources target headers)
  file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h *.qrc)
  target_sources(${target} PRIVATE ${sources})
  target_link_libraries(${target} PUBLIC fmt::fmt Threads::Threads ${ARGN})
  if(headers STREQUAL "headers_qt")
    if(NOT RELAYLENS_LINT)
      set_target_properties(${target} PROPERTIES AUTOMOC ON AUTORCC ON)
    endif()
    # moc would otherwise overlook a header that is new to the folder.
    file(REMOVE ${CMAKE_CURRENT_BINARY_DIR}/${target}_autogen/timestamp)
    target_link_libraries(${target} PUBLIC Qt6::Widgets)
  endif()
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${headers})
  endif()
endfunction()

# relaylens_library(NAME [QT] USES target...) defines the target relaylens_NAME.
function(relaylens_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "QT" "" "USES")
  add_library(relaylens_${name} STATIC)
  if(arg_QT)
    relaylens_sources(relaylens_${name} headers_qt ${arg_USES})
  else()
    relaylens_sources(relaylens_${name} headers_plain ${arg_USES})
  endif()
endfunction()

# relaylens_program(NAME [QT] USES target...)
function(relaylens_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "QT" "" "USES")
  add_executable(${name})
  if(arg_QT)
    relaylens_sources(${name} headers_qt ${arg_USES})
  else()
    relaylens_sources(${name} headers_plain ${arg_USES})
  endif()
endfunction()

# The tests that need neither servers nor Qt.
add_custom_target(unit_tests)

# relaylens_test(NAME [QT] [SERVERS] [SHARDS count] USES target...) defines the program NAME_test.
# A QT test brings its own main. SERVERS marks one that starts real servers. SHARDS splits a long
# GoogleTest program into parts that run side by side.
function(relaylens_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "QT;SERVERS" "SHARDS" "USES")
  set(target ${name}_test)
  add_executable(${target})
  set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-bin)
  if(arg_QT)
    relaylens_sources(${target} headers_qt Qt6::Test ${arg_USES})
  else()
    relaylens_sources(${target} headers_test GTest::gmock_main ${arg_USES})
    target_compile_options(${target} PRIVATE ${test_options})
  endif()
  set(names ${name})
  if(arg_SHARDS)
    set(names "")
    foreach(shard RANGE 1 ${arg_SHARDS})
      list(APPEND names ${name}_${shard})
    endforeach()
  endif()
  list(LENGTH names count)
  foreach(test ${names})
    list(FIND names ${test} index)
    add_test(NAME ${test} COMMAND ${target})
    set(variables QT_QPA_PLATFORM=offscreen XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache GTEST_TOTAL_SHARDS=${count}
                  GTEST_SHARD_INDEX=${index})
    set_tests_properties(${test} PROPERTIES TIMEOUT 900 ENVIRONMENT "${variables}")
    if(arg_SERVERS)
      set_tests_properties(${test} PROPERTIES LABELS servers COST 100)
    elseif(NOT arg_QT)
      set_tests_properties(${test} PROPERTIES LABELS unit)
      add_dependencies(unit_tests ${target})
    endif()
  endforeach()
endfunction()

function(relaylens_add_folders floor)
  file(GLOB_RECURSE lists CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/${floor}/*/CMakeLists.txt)
  foreach(list ${lists})
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory(${folder})
  endforeach()
endfunction()
