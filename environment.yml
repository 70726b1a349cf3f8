# Everything that builds, tests and lints Relaylens. `./dev` installs it.
channels:
  - conda-forge
  - nodefaults
dependencies:
  - gxx=15.3
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - mold=2.40
  - pkg-config=0.29
  - clang=21.1 # clang-tidy needs its headers
  - clang-tools=21.1
  - shellcheck=0.11
  - qt6-main=6.11.1
  - qt6-charts=6.11.1
  - libgl-devel=1.7
  - mysql-devel=8.4.2
  - libsqlite=3.54
  - sqlitecpp=3.3
  - zstd=1.5
  - libdeflate=1.25
  - fmt=12.2
  - cli11=2.7
  - nlohmann_json=3.12
  - simdutf=8.2
  - libsecret=0.21
  - zlib=1.3 # this and expat: named by the pkg-config files that libsecret pulls in
  - expat=2.8
  - gtest=1.17
