# Everything that Limpid is built and checked with. ./run installs it into .env/.
name: limpid
channels:
  - conda-forge
dependencies:
  # Libraries
  - qt6-main=6.12.0
  - vtk=9.7.0
  - libtiff=4.7.2
  - zlib=1.3.2
  - blosc=1.21
  - zstd=1.5
  - lz4-c=1.10
  - hdf5=2.2
  - highfive=3.3
  - jxrlib=1.1
  - libpng=1.6
  - openssl=3
  - cli11=2.7.2
  - nlohmann_json=3.12
  - pugixml=1.15
  - fmt=12.1
  - freetype  # For the text of its licence
  # CUDA; building needs no GPU
  - cuda-version=13.0
  - cuda-nvcc=13.0
  - cuda-cudart-dev=13.0
  - libcufft-dev=12.0
  # The Python package. The oldest Python that it serves builds it.
  - python=3.12
  - numpy
  - nanobind=2.12
  - scikit-build-core=1.1
  - pip
  - sel(linux): patchelf=0.19
  # Compiler and checks
  - sel(linux): gxx=14
  - sel(linux): sysroot_linux-64=2.28
  - cmake=4.4
  - ninja=1.13
  - ccache=4.14
  - sel(linux): clang-tools=22.1.0
  - sel(linux): clang-22=22.1.0
  - sel(linux): ruff=0.16
  - sel(linux): mypy
  - sel(linux): actionlint=1.7
  - sel(linux): shellcheck=0.11
  - sel(win): nsis=3
