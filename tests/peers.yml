# Other programs, which tests compare with or run Limpid in. ./run test installs them into
# .env/peers/, since they do not solve beside VTK.
name: limpid-peers
channels:
  - conda-forge
dependencies:
  - python=3.12
  - numpy
  - zarr=3
  - h5py
  - hdf5plugin
  - imagecodecs
  - tifffile
  - nd2
  - scipy
  - pytest
  - dask-core
  - napari
  - pyqt6
  - libglx-devel  # PyOpenGL would load the system's libGLX.so beside conda's libGL
