find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(boost_headers boost/pfr.hpp REQUIRED) # in the same folder as all other headers
find_package(simdutf REQUIRED)
find_package(utf8proc REQUIRED)
find_package(spdlog REQUIRED)
find_package(reproc++ REQUIRED)
find_library(iconv_library iconv REQUIRED) # GNU libiconv: the C library maps some characters otherwise
find_package(SQLiteCpp REQUIRED)
find_package(Qt6 6.11 REQUIRED COMPONENTS Widgets Charts Svg DBus Test)
find_package(GTest REQUIRED)

find_package(PkgConfig REQUIRED)
pkg_check_modules(mysqlclient REQUIRED IMPORTED_TARGET mysqlclient)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(deflate REQUIRED IMPORTED_TARGET libdeflate)
pkg_check_modules(zlib REQUIRED IMPORTED_TARGET zlib) # libdeflate cannot stream
pkg_check_modules(lzma REQUIRED IMPORTED_TARGET liblzma)
pkg_check_modules(secret REQUIRED IMPORTED_TARGET libsecret-1)
set_property(TARGET PkgConfig::secret PROPERTY INTERFACE_COMPILE_OPTIONS "") # -pthread would void the precompiled headers
pkg_check_modules(openssl REQUIRED IMPORTED_TARGET openssl)
