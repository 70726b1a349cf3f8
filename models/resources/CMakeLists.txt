# Defines what resources.h declares. Editing a file reruns this, and recompiles one source.
file(GLOB files CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/*/*)
list(FILTER files INCLUDE REGEX "/[a-z_]+\\.(css|qss|sql|svg)$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})

set(source "#include \"models/resources/resources.h\"\n")
foreach(file ${files})
  cmake_path(GET file FILENAME name)
  string(MAKE_C_IDENTIFIER ${name} name)
  file(READ ${file} text)
  string(APPEND source "constinit const std::string_view relaylens::resources::${name} = R\"file(${text})file\";\n")
endforeach()
file(CONFIGURE OUTPUT resources.cpp CONTENT "@source@" @ONLY)

relaylens_library(resources)
target_sources(relaylens_resources PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/resources.cpp)
